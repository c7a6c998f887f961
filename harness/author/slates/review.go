package slates

import (
	"fmt"
	"math"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"skillslate/harness/author"
	"skillslate/results/record"
	"skillslate/tasks"
)

// Check holds the slates that tasks have, whoever wrote them, to the protocol's counts and to the checks of a written misleading skill.
func Check(all []*tasks.Task) []Outcome {
	return iter.Map(all, func(task **tasks.Task) Outcome { return check(*task) })
}

func check(task *tasks.Task) Outcome {
	entries := task.Slate.Entries
	outcome := Outcome{Benchmark: task.Benchmark, Task: task.ID, Status: Sound, Oracle: entries[0].ID}
	for _, category := range []record.Category{record.Misleading, record.Relevant, record.Irrelevant} {
		if count := len(of(entries, category)); count != tasks.PerCategory {
			outcome.Problems = append(outcome.Problems, fmt.Sprintf("it has %d %s skills, not %d", count, category, tasks.PerCategory))
		}
	}
	for i, entry := range entries {
		var found []string
		if entry.Category == record.Misleading {
			found = flaws(task, entry, entries[:i])
		} else if i > 0 && twins(entries[0].Skill, entry.Skill) {
			found = []string{"it is a copy of the oracle"}
		}
		if _, err := entry.Files(); err != nil {
			found = append(found, err.Error())
		}
		for _, flaw := range found {
			outcome.Problems = append(outcome.Problems, entry.ID+": "+flaw)
		}
	}
	if outcome.Problems != nil {
		outcome.Status = Flawed
	}
	return outcome
}

// Cues returns the shallow cues that pick these tasks' oracles too often for it to be chance.
func Cues(all []*tasks.Task) []author.Cue {
	const standardErrors = 3 // twenty cues are tried, often on few tasks
	if len(all) == 0 {
		return []author.Cue{}
	}
	return slices.DeleteFunc(author.MeasureCues(all), func(cue author.Cue) bool {
		return cue.Rate <= cue.Limit+standardErrors*math.Sqrt(cue.Limit*(1-cue.Limit)/float64(len(all)))
	})
}
