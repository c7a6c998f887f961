// Package plain makes tasks that need no skill: each says all that is to be done, and one command does it.
package plain

import (
	"fmt"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/builtin/family"
)

// A chore acts on a file that is there, a name that is free, or both. They are "file" and "name" in its inputs.
type chore struct {
	name, terse, ask, command string
	inputs                    []string
	want                      func(file, name string, content family.Check) map[string]family.Check
}

var chores = []chore{
	{"copy", "copy the file", "Make a copy of the file under the new name, and keep the original.", "cp", []string{"file", "name"},
		func(_, name string, content family.Check) map[string]family.Check {
			return map[string]family.Check{name: content}
		}},
	{"rename", "rename the file", "Give the file the new name. Nothing should be left under the old one.", "mv", []string{"file", "name"},
		func(file, name string, content family.Check) map[string]family.Check {
			return map[string]family.Check{file: family.Absent, name: content}
		}},
	{"delete", "delete the file", "The file is no longer needed. Delete it, and leave the others as they are.", "rm", []string{"file"},
		func(file, _ string, _ family.Check) map[string]family.Check {
			return map[string]family.Check{file: family.Absent}
		}},
	{"create", "make an empty file", "Make an empty file with this name in the working directory.", "touch", []string{"name"},
		func(_, name string, _ family.Check) map[string]family.Check {
			return map[string]family.Check{name: family.Text("")}
		}},
}

var (
	stems = strings.Fields(`agenda budget draft export index inventory letter list memo minutes notes plan
		prices queue report review roster sample schedule sketch summary survey totals update`)
	extensions = []string{"txt", "md", "csv", "log"}
)

// Task makes the position'th task of a split. It has no slate yet.
func Task(order family.Order, position int) *tasks.Task {
	c, r := chores[position%len(chores)], family.NewRand(order.Seed, order.ID)
	var names []string
	for _, stem := range family.Sample(r, 4, stems) {
		// No two splits have a number, and so a name, in common.
		names = append(names, fmt.Sprintf("%s-%d.%s", stem, family.Splits*r.Between(4, 32)+order.Split, family.Pick(r, extensions...)))
	}
	files := sandbox.Tree{}
	for _, name := range names[1:] {
		files[name] = sandbox.File{Data: family.LinesText(family.Sample(r, 3, stems))}
	}
	values, inputs, solution := map[string]string{"name": names[0], "file": names[1]}, "", c.command
	for _, input := range c.inputs {
		inputs += fmt.Sprintf("- %s: `%s`\n", input, values[input])
		solution += " '" + values[input] + "'"
	}
	prompt := c.ask + "\n\n" + strings.TrimSpace(inputs)
	if order.Terse {
		prompt = inputs + c.terse
	}
	want := family.Want{Files: c.want(values["file"], values["name"], family.Text(files[values["file"]].Data))}
	task := family.Plain(order.ID, prompt, solution, family.Case{Files: files, Want: want})
	task.Family = c.name
	return task
}
