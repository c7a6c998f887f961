// Package skill0 is SKILL0's curriculum: it measures what each skill of a bank is worth to a policy, and withdraws
// the skills from training under a budget that shrinks.
//
// A skill serves the tasks that have it as an oracle. A general one is an oracle of every task.
package skill0

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// A File is a skill, and the tasks that it is measured on.
type File struct {
	*skill.Skill
	Tasks []*tasks.Task
}

// A Bank is files, in the order of their names.
type Bank []File

// BankOf gathers the tasks' oracles, each with the tasks that it serves. One name must be one skill throughout.
func BankOf(all []*tasks.Task) (Bank, error) {
	files := map[string]File{}
	for _, task := range all {
		for _, entry := range task.Slate.Entries {
			if entry.Category != record.Oracle {
				continue
			}
			file, known := files[entry.ID]
			if !known {
				file.Skill = entry.Skill
			} else if err := file.is(entry.Skill, task); err != nil {
				return nil, err
			}
			files[entry.ID] = File{file.Skill, append(file.Tasks, task)}
		}
	}
	var bank Bank
	for _, name := range slices.Sorted(maps.Keys(files)) {
		bank = append(bank, files[name])
	}
	return bank, nil
}

// is refuses another skill under the file's name, which a task has.
func (f File) is(other *skill.Skill, task *tasks.Task) error {
	own, err := f.Digest()
	if err != nil {
		return fmt.Errorf("skill %s: %w", f.ID, err)
	}
	if theirs, err := other.Digest(); err != nil {
		return fmt.Errorf("skill %s: %w", f.ID, err)
	} else if theirs != own {
		return fmt.Errorf("the skill %s does not recur: the tasks %s and %s have different ones under that name", f.ID, f.Tasks[0].ID, task.ID)
	}
	return nil
}

// Names lists the bank's skills.
func (b Bank) Names() []string {
	names := make([]string, len(b))
	for i, file := range b {
		names[i] = file.ID
	}
	return names
}

// offering returns a copy of a task that has no skills but these, for the prompt, the catalogue and the sandbox alike.
func offering(task *tasks.Task, entries ...tasks.Entry) *tasks.Task {
	narrowed := *task
	narrowed.Slate = tasks.Slate{Entries: entries, Key: task.Slate.Key}
	return &narrowed
}

// Narrow returns the tasks with only those of their oracles that are active.
func Narrow(all []*tasks.Task, active []string) []*tasks.Task {
	narrowed := make([]*tasks.Task, len(all))
	for i, task := range all {
		narrowed[i] = offering(task, slices.DeleteFunc(slices.Clone(task.Slate.Entries), func(entry tasks.Entry) bool {
			return entry.Category != record.Oracle || !slices.Contains(active, entry.ID)
		})...)
	}
	return narrowed
}

// TrainingBank returns the skills that serve the training tasks, each with the validation tasks that it serves.
// It leaves out those that cannot be run, since a skill with no others would stop the run at its first check.
func TrainingBank(training, validation []*tasks.Task) (Bank, error) {
	if err := apart(training, validation); err != nil {
		return nil, err
	}
	bank, err := BankOf(training)
	if err != nil {
		return nil, err
	} else if len(bank) == 0 {
		return nil, errors.New("no training task has a skill of its own, so there is none to withdraw")
	}
	held, err := BankOf(slices.DeleteFunc(slices.Clone(validation), func(task *tasks.Task) bool { return task.Obstructed() != nil }))
	if err != nil {
		return nil, err
	}
	for i, file := range bank {
		at, found := slices.BinarySearchFunc(held, file.ID, func(f File, name string) int { return strings.Compare(f.ID, name) })
		if !found {
			return nil, fmt.Errorf("the skill %s has no validation task that can be run, so its helpfulness cannot be measured", file.ID)
		}
		if err := file.is(held[at].Skill, held[at].Tasks[0]); err != nil {
			return nil, err
		}
		bank[i] = held[at]
	}
	return bank, nil
}

func apart(training, validation []*tasks.Task) error {
	trained := map[[2]string]bool{}
	for _, task := range training {
		trained[[2]string{task.ID, task.Prompt}] = true
	}
	for _, task := range validation {
		if trained[[2]string{task.ID, task.Prompt}] {
			return fmt.Errorf("the validation task %s is trained on too", task.ID)
		}
	}
	return nil
}

// Within returns the bank with at most so many tasks in all, but at least one for each file. The files take turns to keep theirs.
func (b Bank) Within(most int) Bank {
	kept := map[*tasks.Task]bool{}
	for round, more := 0, true; more; round++ {
		more = false
		for _, file := range b {
			if round < len(file.Tasks) && (round == 0 || len(kept) < most) {
				kept[file.Tasks[round]], more = true, true
			}
		}
	}
	within := make(Bank, len(b))
	for i, file := range b {
		within[i] = File{file.Skill, slices.DeleteFunc(slices.Clone(file.Tasks), func(task *tasks.Task) bool { return !kept[task] })}
	}
	return within
}
