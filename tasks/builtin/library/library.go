// Package library generates the skills that fill a slate when the user names no library.
//
// There is a skill for each subject and each activity. They give advice, so none of them can do a family's work.
package library

import (
	_ "embed"
	"strings"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/skill"
)

// The tables, which describe their own formats.
var (
	//go:embed subjects.txt
	subjectTable string
	//go:embed activities.txt
	activityTable string
)

// Generate returns the library of a seed. A terse one has the same skills in the fewest words.
func Generate(seed uint64, terse bool) *skill.Library {
	// Names and order have a stream of their own, so that they are the same in a terse library.
	naming, wording := family.NewRand(seed, "library/names"), family.NewRand(seed, "library/texts")
	activities := parseActivities()
	var skills []*skill.Skill
	for _, s := range parseSubjects() {
		for _, a := range activities {
			description, body := a.description, a.body
			if terse {
				description, body = "{topic}: "+a.terse, "{Habit1}.\n"
			}
			name := s.expand(naming, "{name}-"+a.suffix)
			skills = append(skills, skill.New(name, s.expand(wording, description), s.expand(wording, body), nil))
			s.rotate()
		}
	}
	// A search gives ties to the earlier skill, which should not always be the same activity.
	return skill.NewLibrary(family.Shuffled(naming, skills))
}

// An activity is a kind of skill, as templates for [subject.expand].
type activity struct{ suffix, terse, description, body string }

func parseActivities() []activity {
	var activities []activity
	for _, section := range strings.Split(activityTable, "\n== ")[1:] {
		parts := strings.SplitN(section, "\n", 4)
		activities = append(activities, activity{parts[0], parts[1], parts[2], parts[3]})
	}
	return activities
}

// A subject has a text for each slot.
type subject map[string]string

var slots = []string{"name", "topic", "items", "artefact", "measure", "glob", "pitfall1", "pitfall2", "pitfall3", "habit1", "habit2"}

func parseSubjects() []subject {
	var subjects []subject
	for line := range strings.Lines(subjectTable) {
		if line == "\n" || line[0] == '#' {
			continue
		}
		s := subject{}
		for i, text := range strings.Split(strings.ReplaceAll(line, ";", "|"), "|") {
			s[slots[i]] = strings.TrimSpace(text)
		}
		subjects = append(subjects, s)
	}
	return subjects
}

// rotate lets the subject's next skill lead with another pitfall and another habit.
func (s subject) rotate() {
	s["pitfall1"], s["pitfall2"], s["pitfall3"] = s["pitfall2"], s["pitfall3"], s["pitfall1"]
	s["habit1"], s["habit2"] = s["habit2"], s["habit1"]
}

// expand makes each <one|another> choice of a template and fills each {slot}.
func (s subject) expand(r *family.Rand, template string) string {
	chosen := replaceBetween(template, "<", ">", func(wordings string) string {
		return family.Pick(r, strings.Split(wordings, "|")...)
	})
	return replaceBetween(chosen, "{", "}", s.fill)
}

func (s subject) fill(slot string) string {
	if text, ok := s[slot]; ok {
		return text
	}
	text := s[strings.ToLower(slot)]
	return strings.ToUpper(text[:1]) + text[1:]
}

func replaceBetween(text, opening, closing string, replace func(inside string) string) string {
	var out strings.Builder
	out.Grow(len(text))
	for {
		before, rest, found := strings.Cut(text, opening)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		var inside string
		inside, text, _ = strings.Cut(rest, closing)
		out.WriteString(replace(inside))
	}
}
