package library

import (
	"slices"
	"strings"
	"testing"

	"skillslate/tasks/skill"
)

func column(library *skill.Library, field func(*skill.Skill) string) []string {
	var values []string
	for _, s := range library.Skills {
		values = append(values, field(s))
	}
	return values
}

func nameOf(s *skill.Skill) string        { return s.ID }
func descriptionOf(s *skill.Skill) string { return s.Description }
func textOf(s *skill.Skill) string        { return s.Text }

func bodyOf(s *skill.Skill) string {
	_, body, _ := strings.Cut(s.Text, "\n---\n\n")
	return body
}

func TestSkillsAreDistinct(t *testing.T) {
	const want = 2000
	for _, terse := range []bool{false, true} {
		library := Generate(1, terse)
		for _, values := range [][]string{column(library, nameOf), column(library, descriptionOf)} {
			slices.Sort(values)
			if distinct := len(slices.Compact(values)); len(values) != want || distinct != want {
				t.Errorf("terse %t: %d distinct of %d like %q, want %d", terse, distinct, len(values), values[0], want)
			}
		}
	}
}

func TestSeedDecidesTheLibrary(t *testing.T) {
	texts := column(Generate(1, false), textOf)
	if !slices.Equal(texts, column(Generate(1, false), textOf)) {
		t.Error("one seed gave two libraries")
	}
	if slices.Equal(texts, column(Generate(2, false), textOf)) {
		t.Error("two seeds gave one library")
	}
	if !slices.Equal(column(Generate(1, false), nameOf), column(Generate(1, true), nameOf)) {
		t.Error("the terse library has other names")
	}
}

func TestSkillsParse(t *testing.T) {
	for _, s := range slices.Concat(Generate(1, false).Skills, Generate(1, true).Skills) {
		parsed, err := skill.Parse(s.ID, []byte(s.Text))
		if err != nil {
			t.Fatalf("%s: %v", s.ID, err)
		}
		if len(parsed.Problems) > 0 || parsed.Description != s.Description || strings.ContainsAny(s.Text, "<>{}") {
			t.Fatalf("problems %q in:\n%s", parsed.Problems, s.Text)
		}
	}
}

func TestLengths(t *testing.T) {
	within := func(s *skill.Skill, what string, n, low, high int) {
		if n < low || n > high {
			t.Errorf("%s: %d %s, want %d to %d", s.ID, n, what, low, high)
		}
	}
	for seed := range uint64(5) {
		for _, s := range Generate(seed, false).Skills {
			within(s, "characters of description", len(s.Description), 100, 280)
			within(s, "bytes of body", len(bodyOf(s)), 700, 1800)
		}
	}
	for _, s := range Generate(1, true).Skills {
		within(s, "words of description", len(strings.Fields(s.Description)), 3, 6)
		within(s, "lines of body", strings.Count(bodyOf(s), "\n"), 1, 1)
	}
}

func TestSubjectsFillEverySlot(t *testing.T) {
	for _, s := range parseSubjects() {
		if len(s) != len(slots) {
			t.Errorf("%s has %d slots, want %d", s["name"], len(s), len(slots))
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for b.Loop() {
		Generate(1, false)
	}
}
