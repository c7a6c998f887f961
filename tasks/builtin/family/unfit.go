package family

import (
	"slices"

	"skillslate/results/record"
	"skillslate/tasks"
)

// NearMiss makes a task whose slate has six siblings, of which none is right. A seventh stands in the
// oracle's place, since a slate of five would give itself away.
func (f *Family) NearMiss(order Order) (*tasks.Task, error) {
	if order.Terse {
		order.Level = Easy
	}
	siblings := f.drawSiblings(order.stream("variants"), order.Split)
	world := f.Generate(order.stream("world"), f.variant(siblings[0]))
	task, err := f.taskIn(world, order, siblings)
	if err != nil {
		return nil, err
	}
	w := wording{Family: f, order: order, values: world.Values}
	standIn := w.entry(task.Slate.Entries[0].ID, f.drawStandIn(order.stream("stand-in"), order.Split, siblings))
	standIn.Category, standIn.Fault = record.Misleading, Faults[ruleKnob]
	task.Slate.Entries[0] = standIn
	return task, w.err
}

// drawStandIn returns a variant with another description and house rule than the oracle's. Its description
// is like no other sibling's either, unless the family has no seventh.
func (f *Family) drawStandIn(r *Rand, split int, siblings []choice) choice {
	const patience = 50
	for tries := 0; ; tries++ {
		avoided := siblings
		if tries >= patience {
			avoided = siblings[:1]
		}
		for _, c := range f.drawSix(r, split) {
			if c[ruleKnob] != siblings[0][ruleKnob] && !slices.ContainsFunc(avoided, func(other choice) bool { return f.statedPart(other) == f.statedPart(c) }) {
				return c
			}
		}
	}
}

// Plain makes a task that belongs to no family, and has no slate yet.
func Plain(id, prompt, solution string, world Case) *tasks.Task {
	return &tasks.Task{
		ID: id, Level: Easy, Prompt: prompt, Solution: solution,
		Workdir: Workdir, Files: world.Files, Grader: &grader{Want: world.Want, files: world.Files},
	}
}
