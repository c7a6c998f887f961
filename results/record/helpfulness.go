package record

import (
	"slices"
	"strings"
)

// IsHelpfulness reports whether the run measures skills: its policies play some tasks with one skill each, and with none.
func (r *Run) IsHelpfulness() bool {
	return slices.ContainsFunc(r.Policies, func(p Policy) bool { return p.Skill != "" })
}

// Unaided is the name under which a policy that is given a skill plays without it.
func (p Policy) Unaided() string {
	if p.Skill == "" {
		return p.Name
	}
	return strings.TrimSuffix(p.Name, "+"+p.Skill)
}

// TasksOf lists the tasks that a policy of the run plays.
func (r *Run) TasksOf(p Policy) (played []TaskInfo) {
	for position, task := range r.Tasks {
		if _, own := slices.BinarySearch(p.Tasks, position); r.Shard.Has(position) && (own || p.Tasks == nil) {
			played = append(played, task)
		}
	}
	return played
}

// Skill0 is the method of training that has a curriculum.
const Skill0 = "skill0"

// HasCurriculum reports whether the run trains by that method.
func (r *Run) HasCurriculum() bool { return r.Training != nil && r.Training.Method == Skill0 }
