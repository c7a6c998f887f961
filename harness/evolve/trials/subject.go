package trials

import (
	"fmt"
	"hash/fnv"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/harness/eval"
	"skillslate/harness/evolve"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// A Field is the part of a SKILL.md that evolves.
type Field string

// The fields.
const (
	Description Field = "description"
	Body        Field = "body"
)

// A Subject is one field of one skill.
type Subject struct {
	Skill *skill.Skill
	Field Field
}

// listChars is how much of a list of names an error has.
const listChars = 600

// Find returns the skill that some of the tasks want, given its name, its folder or its SKILL.md.
func Find(all []*tasks.Task, name string) (*skill.Skill, error) {
	wanted := map[string][]*skill.Skill{}
	for _, task := range all {
		for _, entry := range task.Slate.Entries {
			if entry.Category == record.Oracle {
				wanted[entry.ID] = append(wanted[entry.ID], entry.Skill)
			}
		}
	}
	found := wanted[name]
	if found == nil {
		found = atPath(wanted, name)
	}
	if found == nil {
		return nil, fmt.Errorf("no task wants a skill %q; they want %s", name, evolve.Clip(strings.Join(slices.Sorted(maps.Keys(wanted)), ", "), listChars))
	}
	if slices.ContainsFunc(found, func(s *skill.Skill) bool { return s.Text != found[0].Text }) {
		return nil, fmt.Errorf("the tasks have several different skills named %s, and one can evolve only on tasks that share it", found[0].ID)
	}
	return found[0], nil
}

// atPath returns the skills of the name whose folder or SKILL.md is at a path, if any is.
func atPath(byName map[string][]*skill.Skill, path string) []*skill.Skill {
	named, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, skills := range byName {
		own := skills[0].Path
		if named.IsDir() && own != "" {
			own = filepath.Dir(own)
		}
		if info, err := os.Stat(own); err == nil && os.SameFile(named, info) {
			return skills
		}
	}
	return nil
}

// Text is the field as it stands.
func (s Subject) Text() string {
	if s.Field == Description {
		return s.Skill.Description
	}
	return s.Skill.WrittenBody()
}

// with returns the skill with another text in the field.
func (s Subject) with(text string) (*skill.Skill, error) {
	if s.Field == Body {
		return s.Skill.WithBody(text)
	}
	return s.Skill.WithDescription(text)
}

// vet puts a description on one line, as an agent sees it, and refuses a text that cannot stand in the file.
func (s Subject) vet(text string) (string, error) {
	if s.Field == Description {
		text = strings.Join(strings.Fields(text), " ")
	}
	_, err := s.with(text)
	return text, err
}

// whole returns the SKILL.md with a text in the field. One that was refused is put in as it is, for its diff.
func (s Subject) whole(text string) string {
	edited, err := s.with(text)
	if err != nil {
		return strings.Replace(s.Skill.Text, s.Text(), text, 1)
	}
	return edited.Text
}

// saved returns the bytes of the skill's file.
func (s Subject) saved() ([]byte, error) {
	if s.Skill.Path == "" {
		return []byte(s.Skill.Text), nil
	}
	return os.ReadFile(s.Skill.Path)
}

// request asks for a trial of a case with a version of the skill, or without the skill if that is nil.
// A description stands among the case's other skills, and a body is in the prompt.
func (s Subject) request(c Case, version *skill.Skill) eval.Request {
	own := tasks.Entry{Skill: version, Category: record.Misleading}
	if c.Wants {
		own.Category = record.Oracle
	}
	task, condition, shown := *c.Task, eval.Preload, []tasks.Entry(nil)
	if s.Field == Description {
		condition, shown = eval.Mixed, c.Slate.Shuffled(0)
	}
	at := slices.IndexFunc(shown, func(e tasks.Entry) bool { return e.ID == s.Skill.ID })
	if at >= 0 {
		shown = slices.Delete(shown, at, at+1)
	} else { // a slate that lacks the skill could not show that it attracts the prompt
		place := fnv.New32a()
		place.Write([]byte(c.Name()))
		at = int(place.Sum32() % uint32(len(shown)+1))
	}
	if version != nil {
		shown = slices.Insert(shown, at, own)
	}
	task.Slate = slateShowing(shown)
	return eval.Request{Task: &task, Condition: condition}
}

// slateShowing returns a slate that is shown in this order. Its oracles come first, as any slate's do.
func slateShowing(shown []tasks.Entry) tasks.Slate {
	slate := tasks.Slate{Order: make([]int, len(shown))}
	for _, oracles := range []bool{true, false} {
		for position, entry := range shown {
			if (entry.Category == record.Oracle) == oracles {
				slate.Order[position], slate.Entries = len(slate.Entries), append(slate.Entries, entry)
			}
		}
	}
	return slate
}
