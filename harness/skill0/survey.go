package skill0

import (
	"fmt"
	"maps"
	"slices"

	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/tasks"
)

// A Survey is the skills that a team wants measured, each with the positions of its tasks. Unlike in a [Bank],
// tasks may have their own versions of a skill.
type Survey struct {
	tasks     []*tasks.Task
	positions map[string][]int
}

// NewSurvey measures the named skills, or else every oracle, on the tasks that they serve. A named one that serves none
// is measured wherever it is on offer. A task that tests only the choice of a skill cannot pass without one, and is left out.
func NewSurvey(all []*tasks.Task, names []string) (Survey, error) {
	s, offered := Survey{all, map[string][]int{}}, map[string][]int{}
	for position, task := range all {
		for _, entry := range task.Slate.Entries {
			switch named := slices.Contains(names, entry.ID); {
			case task.ChoiceOnly():
			case entry.Category == record.Oracle && (named || len(names) == 0):
				s.positions[entry.ID] = append(s.positions[entry.ID], position)
			case named:
				offered[entry.ID] = append(offered[entry.ID], position)
			}
		}
	}
	for _, name := range names {
		if s.positions[name] == nil {
			s.positions[name] = offered[name]
		}
		if s.positions[name] == nil {
			return s, fmt.Errorf("no task with a check is offered a skill %q", name)
		}
	}
	return s, nil
}

// Skills lists those that are measured.
func (s Survey) Skills() []string { return slices.Sorted(maps.Keys(s.positions)) }

// Plan returns a player's requests, and the entries in run.json that they come under. The first is the player's without skills.
func (s Survey) Plan(player *eval.Player, repeats int) ([]eval.Request, []record.Policy) {
	var bank Bank
	entries := []record.Policy{{Name: player.Name, Conditions: []string{string(eval.NoSkill)}}}
	for _, name := range s.Skills() {
		for _, position := range s.positions[name] {
			task := s.tasks[position]
			bank = append(bank, File{Given(task, name).Slate.Entries[0].Skill, []*tasks.Task{task}})
		}
		entries[0].Tasks = append(entries[0].Tasks, s.positions[name]...)
		entries = append(entries, record.Policy{
			Name: player.Name + "+" + name, Conditions: []string{string(eval.WithSkills)}, Skill: name, Tasks: s.positions[name],
		})
	}
	slices.Sort(entries[0].Tasks)
	entries[0].Tasks = slices.Compact(entries[0].Tasks)
	return bank.Plan(player, repeats).Requests, entries
}

// Given returns a task as it is played with one skill of its slate.
func Given(task *tasks.Task, name string) *tasks.Task {
	for _, entry := range task.Slate.Entries {
		if entry.ID == name {
			return offering(task, tasks.Entry{Skill: entry.Skill, Category: record.Oracle})
		}
	}
	return offering(task)
}
