package family

import (
	"fmt"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin/service"
)

// The levels of a task.
const (
	Easy   = "easy"   // the skill has the commands, and the task gives their inputs
	Medium = "medium" // the skill has the commands; the inputs must be worked out from the world
	Hard   = "hard"   // the skill has only the rules, and the inputs must be worked out too
)

// Levels lists the levels from easy to hard.
var Levels = []string{Easy, Medium, Hard}

// Workdir holds a task's files.
const Workdir = "/workspace"

// An Order asks a family for one task.
type Order struct {
	ID    string
	Seed  uint64
	Split int // below [Splits]
	Level string
	Terse bool // the same world and procedures, in the fewest words; always easy
}

func (o Order) stream(purpose string) *Rand { return NewRand(o.Seed, o.ID+"/"+purpose) }

// Task makes a task whose slate has its oracle and misleading skills.
func (f *Family) Task(order Order) (*tasks.Task, error) {
	if order.Terse {
		order.Level = Easy
	}
	siblings := f.drawSiblings(order.stream("variants"), order.Split)
	return f.task(order, siblings)
}

func (f *Family) task(order Order, siblings []choice) (*tasks.Task, error) {
	return f.taskIn(f.Generate(order.stream("world"), f.variant(siblings[0])), order, siblings)
}

func (f *Family) taskIn(world Case, order Order, siblings []choice) (*tasks.Task, error) {
	w := wording{Family: f, order: order, values: world.Values}
	task := &tasks.Task{
		ID: order.ID, Family: f.Name, Level: order.Level, Prompt: w.prompt(siblings[0]),
		Workdir: Workdir, Files: world.Files, Setup: world.Setup,
		Grader: &grader{Want: world.Want, Office: world.Office, files: world.Files},
	}
	if world.Office != nil {
		task.Notes = service.Notes
	}
	for i, name := range f.skillNames(order, len(siblings)) {
		entry := w.entry(name, siblings[i])
		if entry.Category = record.Oracle; i > 0 {
			entry.Category, entry.Fault = record.Misleading, Faults[i-1]
		}
		task.Slate.Entries = append(task.Slate.Entries, entry)
	}
	task.Solution = task.Slate.Entries[0].Script
	if w.err != nil {
		return nil, fmt.Errorf("family %s: %w", f.Name, w.err)
	}
	return task, nil
}

// codewords end the names of skills, and say nothing of them. Each split has its own.
var codewords = [Splits][]string{
	{"alder", "birch", "cedar", "elm", "hazel", "juniper", "larch", "maple", "oak", "poplar", "rowan", "spruce", "willow", "yew"},
	{"amber", "basalt", "coral", "flint", "garnet", "jade", "marble", "onyx", "opal", "quartz", "slate", "topaz", "ruby", "jet"},
	{"crane", "dove", "egret", "finch", "heron", "ibis", "kestrel", "lark", "owl", "plover", "raven", "swift", "tern", "wren"},
}

func (f *Family) skillNames(order Order, n int) []string {
	names := Sample(order.stream("names"), n, codewords[order.Split])
	for i, word := range names {
		names[i] = f.Name + "-" + word
	}
	return names
}
