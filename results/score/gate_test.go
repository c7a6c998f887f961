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

func TestNeedlessReadsAreOverTasksThatNothingFits(t *testing.T) {
	withReads := func(needless int) *Baseline {
		b := oneCase(Counts{Passed: 10, Reads: 10}, "")
		b.Run.Tasks = append(b.Run.Tasks, record.TaskInfo{Task: "unfit", Repeats: 10})
		b.Rows[0].Tasks["/unfit"] = Counts{NothingFits: 10, Needless: needless}
		return b
	}
	rule := []Rule{{needlessMetric, 0.5}}
	c, err := Compare(withReads(1), withReads(9), Gate{Metrics: rule, Ceilings: rule})
	if err != nil {
		t.Fatal(err)
	}
	if shift, bound := c.Pairs[0].Gates[0], c.Pairs[0].Bounds[0]; shift.Base != 0.1 || shift.New != 0.9 || !shift.Worse || bound.New != 0.9 || !bound.Broken {
		t.Errorf("%+v, %+v", shift, bound)
	}
	// The base lacks the case, so there is nothing to pair, and a ceiling still holds.
	if _, err := Compare(oneCase(Counts{}, ""), withReads(9), Gate{Metrics: rule}); err == nil || !strings.Contains(err.Error(), "has no needless_reads") {
		t.Error(err)
	}
	if c, err := Compare(oneCase(Counts{}, ""), withReads(9), Gate{Ceilings: rule}); err != nil || !c.Regressed {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestABaselinePastItsLimitsIsRefused(t *testing.T) {
	for want, tasks := range map[string]string{"1001 trials": `{"repeats":1001}`, "twice": `{"repeats":1},{"repeats":1}`} {
		if _, err := ParseBaseline("file", `{"baseline":1,"rows":[{}],"run":{"tasks":[`+tasks+`]}}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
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
