package score

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/results/record"
)

// Changes are what was done between a base and a new run.
type Changes struct {
	Skills   []SkillChange `json:"skills,omitempty"`
	Settings []string      `json:"settings,omitempty"` // as "what: new, not old"
	// None of these cases is compared.
	Added   []string `json:"added_cases,omitempty"`
	Removed []string `json:"removed_cases,omitempty"`
	Edited  []string `json:"edited_cases,omitempty"`
}

// A SkillChange is an edit to the library.
type SkillChange struct {
	Skill string `json:"skill"`
	Edit  Edit   `json:"edit"`
}

// An Edit is what happened to a skill. A skill may have both of the last two.
type Edit string

// The edits.
const (
	SkillAdded        Edit = "added"
	SkillRemoved      Edit = "removed"
	DescriptionEdited Edit = "description"
	BodyEdited        Edit = "body"
)

func (c SkillChange) String() string {
	if c.Edit == SkillAdded || c.Edit == SkillRemoved {
		return fmt.Sprintf("the skill %s was %s", c.Skill, c.Edit)
	}
	return fmt.Sprintf("the %s of %s was edited", c.Edit, c.Skill)
}

// align returns the tasks that two runs can be compared on, and what changed. Their slates may differ if both were given
// a library, since editing that is the change under test; and a team's cases may come and go.
func align(base, next *Baseline) (shared []record.TaskInfo, changes Changes, err error) {
	old, now := base.Run, next.Run
	old.Tasks, now.Tasks = slices.Clone(old.Tasks), slices.Clone(now.Tasks)
	if old.Library.HasCases() && now.Library.HasCases() {
		now.Suite = old.Suite
		if old.Tasks, now.Tasks = changes.noteCases(old.Tasks, now.Tasks); len(old.Tasks) == 0 {
			return nil, changes, fmt.Errorf("nothing to compare: %s and %s have no case in common", base.source, next.source)
		}
	}
	reslated := false
	if old.Library != nil && now.Library != nil {
		changes.noteSkills(old.Library.Skills, now.Library.Skills)
		for i := range min(len(old.Tasks), len(now.Tasks)) {
			reslated = reslated || now.Tasks[i].Slate != old.Tasks[i].Slate
			now.Tasks[i].Slate = old.Tasks[i].Slate
		}
	}
	if differences := old.TaskDifferences(&now); len(differences) > 0 {
		return nil, changes, fmt.Errorf("%s and %s differ in their tasks or slates; the first has %s", base.source, next.source, strings.Join(differences, "; "))
	}
	now.Shard = old.Shard
	if changes.Settings = now.Differences(&old); reslated && changes.Skills == nil {
		changes.Settings = append(changes.Settings, "slates: another size, or other files of a skill")
	}
	return old.Tasks, changes, nil
}

// noteCases returns the cases that are the same in both runs, in the order of the old.
func (c *Changes) noteCases(old, now []record.TaskInfo) (keptOld, keptNow []record.TaskInfo) {
	unmatched := map[string]record.TaskInfo{}
	for _, task := range now {
		unmatched[task.Task] = task
	}
	for _, task := range old {
		match, found := unmatched[task.Task]
		switch delete(unmatched, task.Task); {
		case !found:
			c.Removed = append(c.Removed, task.Task)
		case match.Content != task.Content:
			c.Edited = append(c.Edited, task.Task)
		default:
			keptOld, keptNow = append(keptOld, task), append(keptNow, match)
		}
	}
	for _, task := range now {
		if _, added := unmatched[task.Task]; added {
			c.Added = append(c.Added, task.Task)
		}
	}
	return keptOld, keptNow
}

func (c *Changes) noteSkills(old, now []record.SkillInfo) {
	unmatched := map[string]record.SkillInfo{}
	for _, skill := range old {
		unmatched[skill.Skill] = skill
	}
	note := func(happened bool, skill string, edit Edit) {
		if happened {
			c.Skills = append(c.Skills, SkillChange{skill, edit})
		}
	}
	for _, skill := range now {
		was, found := unmatched[skill.Skill]
		delete(unmatched, skill.Skill)
		note(!found, skill.Skill, SkillAdded)
		note(found && was.Description != skill.Description, skill.Skill, DescriptionEdited)
		note(found && was.Body != skill.Body, skill.Skill, BodyEdited)
	}
	for _, skill := range old {
		_, removed := unmatched[skill.Skill]
		note(removed, skill.Skill, SkillRemoved)
	}
}
