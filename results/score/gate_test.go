package score

import (
	"fmt"
	"strings"
	"testing"

	"skillslate/results/record"
)

// oneCase is a run of one case that wants the skill a, in a library whose skill b has that description.
func oneCase(counts Counts, description string) *Baseline {
	counts.Wanted = []string{"a"}
	library := &record.Library{Cases: true, Skills: []record.SkillInfo{{Skill: "a"}, {Skill: "b", Description: description}, {Skill: "c", Description: description}}}
	return &Baseline{
		Format: baselineFormat, Rows: []BaselineRow{{Condition: "mixed", Tasks: map[string]Counts{"/x": counts}}},
		Run: record.Run{Library: library, Tasks: []record.TaskInfo{{Task: "x", Repeats: 10}}},
	}
}

func TestGreedySkillIsBlamedThoughTheCheckPasses(t *testing.T) {
	c, err := Compare(oneCase(Counts{Passed: 10, Right: 10}, "old"), oneCase(Counts{Passed: 10, Mistakes: map[string]int{"b": 10}}, "new"), Gate{})
	if err != nil {
		t.Fatal(err)
	}
	test := c.Pairs[0].Skills[0]
	if got := fmt.Sprint(c.Regressed, c.Pairs[0].Worse, " ", test.Metric, test.Instead, test.Suspects); got != "true false right_choice[{a b 10 10}] [the description of b was edited]" {
		t.Error(got)
	}
}

func TestAnySuitesLibraryMayBeEdited(t *testing.T) {
	base, next := oneCase(Counts{Passed: 10}, "old"), oneCase(Counts{Passed: 10}, "new")
	base.Run.Library.Cases, next.Run.Library.Cases, next.Run.Tasks[0].Slate = false, false, "another"
	if c, err := Compare(base, next, Gate{}); err != nil || len(c.Changes.Skills) != 2 || c.Pairs[0].Skills != nil {
		t.Errorf("%+v, %v", c, err)
	}
}

func FuzzBaseline(f *testing.F) {
	var file strings.Builder
	if err := oneCase(Counts{Passed: 7, Right: 3}, "").Write(&file); err != nil {
		f.Fatal(err)
	}
	f.Add(file.String())
	f.Add(strings.Replace(file.String(), `"passed": 7`, `"passed": 11`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		if b, err := ParseBaseline("file", text); err == nil {
			if c, err := Compare(b, b, Gate{}); err == nil && len(b.Rows) == 1 && c.Regressed {
				t.Errorf("it does worse than itself: %+v", c)
			}
		}
	})
}
