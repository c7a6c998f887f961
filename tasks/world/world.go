// Package world is the frame of tasks that are played one command at a time, against a state that the host keeps.
// In the sandbox each verb is a small script that hands its words to the host, so nothing there knows an answer.
package world

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
	"skillslate/tasks/skill"
)

// A World is the first state of one task, with its goal. Trials share it. Its JSON encoding is part of the task's digest.
type World interface {
	Begin() Play
	// Portable returns the same world for an export: a jq program that defines act($command), over and won, and the
	// object that they start from. act leaves its observation in .Said.
	Portable() (rules string, state any)
}

// A Play is one trial's state.
type Play interface {
	// Act carries out a command, whose words are one space apart, and returns what the agent observes.
	Act(command string) string
	// Over reports whether there is nothing more to do.
	Over() bool
	// Fault says why the task is not done, and is empty if it is.
	Fault() string
}

// A Game is what the tasks of a suite have in common.
type Game struct {
	Family   string
	Manual   string   // what the system prompt says of the commands
	Verbs    []string // the first words of commands
	Commands int      // how many an episode has, however they are spread over turns
}

// An Instance is the makings of one task.
type Instance struct {
	Benchmark, ID, Prompt string
	World                 World
	Moves                 []string       // lines of shell that pass, one command each
	Skills                []*skill.Skill // its own, and then the general one
}

// readingTurns let an agent open its two skills, where they are not in the prompt, at no cost in commands.
const readingTurns = 2

// client is every verb's script.
const client = `#!/bin/bash
exec curl -sS --data-raw "${0##*/} $*" http://localhost:` + service.Port

// Task makes the task of an instance.
func (g Game) Task(instance Instance) *tasks.Task {
	task := &tasks.Task{
		Benchmark: instance.Benchmark, ID: instance.ID, Family: g.Family, Prompt: instance.Prompt, Notes: g.Manual,
		Workdir:  family.Workdir,
		Setup:    fmt.Sprintf("mkdir -p /usr/local/bin && cd /usr/local/bin && tee %s >/dev/null <<'END' && chmod +x %[1]s\n%s\nEND\n", strings.Join(g.Verbs, " "), client),
		Limits:   tasks.Limits{Turns: g.Commands + readingTurns, Time: time.Hour, MaxTokens: 512, CallsPerTurn: 5, ResultChars: 16000},
		Solution: strings.Join(instance.Moves, "\n"),
		Grader:   &grader{World: instance.World, Commands: g.Commands},
	}
	task.Slate.Key = task.OrderKey()
	for _, s := range instance.Skills {
		task.Slate.Entries = append(task.Slate.Entries, tasks.Entry{Skill: s, Category: record.Oracle})
	}
	return task
}

// Moves returns a task's solution as the commands of one turn each, or nil if the task is not a world's.
func Moves(task *tasks.Task) []string {
	if _, is := task.Grader.(*grader); !is {
		return nil
	}
	return strings.Split(task.Solution, "\n")
}

// Splits are those of every world's suite.
var Splits = []string{builtin.Eval, builtin.Validation, builtin.Train}

// SplitIndex returns a split's place in [Splits].
func SplitIndex(split string) (int, error) {
	return slices.Index(Splits, split), builtin.CheckSplit(split)
}

// Suite groups tasks by their benchmarks, in the order of their first tasks.
func Suite(name, note string, all []*tasks.Task) *tasks.Suite {
	suite := &tasks.Suite{Name: name, Note: note, Splits: true, Recurring: true}
	suite.Add(all...)
	return suite
}
