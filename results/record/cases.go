package record

import "slices"

// Chosen ends an episode that tests only the choice of a skill, once that is made.
const Chosen Stop = "chosen"

// A Library is the skills that a run was given with --skills, so that a later run can say which were edited.
type Library struct {
	Cases  bool        `json:"cases,omitempty"` // the run's tasks are a team's own cases, written for this library
	Skills []SkillInfo `json:"skills"`
}

// SkillInfo is a skill, with hashes of its description and of the text after its front matter.
type SkillInfo struct {
	Skill       string `json:"skill"`
	Description string `json:"description"`
	Body        string `json:"body"`
}

// HasCases reports whether a run with this library, which may be nil, is of a team's own cases.
func (l *Library) HasCases() bool { return l != nil && l.Cases }

// noteEdit names a skill that two libraries have in different versions, which says more than the hash of a slate.
func (d *Differences) noteEdit(this, that *Library) {
	if this == nil || that == nil {
		return
	}
	versions := map[string]SkillInfo{}
	for _, skill := range that.Skills {
		versions[skill.Skill] = skill
	}
	for _, skill := range this.Skills {
		if version, has := versions[skill.Skill]; has && version != skill {
			*d = append(*d, "skill "+skill.Skill+": another text")
			return
		}
	}
}

// A Choice is the skills that were right for a trial, and those that it read, each once.
type Choice struct {
	Wanted []string // alternatives, sorted; empty where reading nothing is right
	Read   []string
	Unmade bool // a limit stopped the agent before it had chosen, so reading nothing was no choice
}

// Choice returns what the trial chose from its slate.
func (t Trial) Choice() (c Choice) {
	for _, offer := range t.Slate {
		if offer.Category == Oracle {
			c.Wanted = append(c.Wanted, offer.Skill)
		}
	}
	slices.Sort(c.Wanted)
	for _, read := range t.Reads {
		if !slices.Contains(c.Read, read.Skill) {
			c.Read = append(c.Read, read.Skill)
		}
	}
	neverReplied := t.Stop != Chosen && t.CutOff > 0 && t.CutOff == t.Turns
	c.Unmade = c.Read == nil && (t.Stop == ContextOverflow || t.Stop == TimeLimit || neverReplied)
	return c
}

// Wrong lists the skills that were read and not wanted.
func (c Choice) Wrong() []string {
	return slices.DeleteFunc(slices.Clone(c.Read), func(skill string) bool { return slices.Contains(c.Wanted, skill) })
}

// Right reports whether a wanted skill was the only one read, or nothing was read where none is wanted.
func (c Choice) Right() bool {
	return !c.Unmade && len(c.Read) == min(len(c.Wanted), 1) && len(c.Wrong()) == 0
}
