package score

import (
	"cmp"
	"maps"
	"slices"

	"skillslate/results/record"
	"skillslate/results/stats"
)

// CaseRepeats is how often a team's case runs by default. With 10, the gate misses over a tenth of the simulated edits of a noisy agent.
const CaseRepeats = 15

// A SkillTest holds the cases that want one skill to what they did in the base.
type SkillTest struct {
	Skill  string `json:"skill"`  // as a Confusion's Wanted
	Metric string `json:"metric"` // success or, where a check makes that another thing, right_choice
	Cases  int    `json:"cases"`
	Trials int    `json:"trials"`
	Base   int    `json:"base"`
	New    int    `json:"new"`
	// Chance is that of such a drop if nothing had changed, times the number of tests (Bonferroni's correction).
	Chance    float64 `json:"p"`
	Regressed bool    `json:"regressed"`

	// Of a test that regressed: what is now read more often by mistake, and the edits to any of the skills involved.
	Instead  []Confusion   `json:"instead,omitempty"`
	Suspects []SkillChange `json:"suspects,omitempty"`
}

// testSkills returns a test for each skill that cases want, the worst first.
func testSkills(old, next side, tolerance float64, edits []SkillChange) (tests []SkillTest) {
	groups := map[string][]record.TaskInfo{}
	for _, task := range old.tasks {
		name := wantedName(old.Tasks[task.Name()].Wanted)
		groups[name] = append(groups[name], task)
	}
	for name, cases := range groups {
		tests = append(tests, testSkill(name, successMetric, old.on(cases), next.on(cases)))
		if !old.on(cases).passesByChoice() || !next.on(cases).passesByChoice() {
			tests = append(tests, testSkill(name, choiceMetric, old.on(cases), next.on(cases)))
		}
	}
	for i := range tests {
		test := &tests[i]
		test.Chance = min(test.Chance*float64(len(tests)), 1)
		if test.Regressed = test.Chance <= stats.Level && float64(test.Base-test.New)/float64(test.Trials) > tolerance; test.Regressed {
			test.blame(old.on(groups[test.Skill]), next.on(groups[test.Skill]), edits)
		}
	}
	slices.SortFunc(tests, func(a, b SkillTest) int {
		return cmp.Or(cmp.Compare(a.Chance, b.Chance), (a.New-a.Base)-(b.New-b.Base), cmp.Compare(a.Skill, b.Skill), cmp.Compare(b.Metric, a.Metric))
	})
	return tests
}

func (s side) passesByChoice() bool {
	return slices.Equal(s.clusters(successMetric), s.clusters(choiceMetric))
}

func testSkill(name string, m Metric, old, next side) SkillTest {
	before, after := old.clusters(m), next.clusters(m)
	return SkillTest{
		Skill: name, Metric: m.Name, Cases: len(before), Trials: int(total(before).Trials),
		Base: int(total(before).Sum), New: int(total(after).Sum), Chance: stats.DropChance(before, after),
	}
}

func (s side) mistakes() map[string]int {
	sums := map[string]int{}
	for _, task := range s.tasks {
		for skill, trials := range s.Tasks[task.Name()].Mistakes {
			sums[skill] += trials
		}
	}
	return sums
}

func (t *SkillTest) blame(old, next side, edits []SkillChange) {
	before, rose := old.mistakes(), next.mistakes()
	maps.DeleteFunc(rose, func(skill string, trials int) bool { return trials <= before[skill] })
	for skill, trials := range rose {
		t.Instead = append(t.Instead, Confusion{t.Skill, skill, trials, t.Trials})
	}
	slices.SortFunc(t.Instead, worstFirst)
	wanted := old.Tasks[old.tasks[0].Name()].Wanted
	for _, edit := range edits {
		// A body is seen only once its skill is chosen, so it can fail a check and sway no choice.
		own, sways := slices.Contains(wanted, edit.Skill), edit.Edit != BodyEdited
		if sways && (own || rose[edit.Skill] > 0) || own && t.Metric == successMetric.Name && !next.passesByChoice() {
			t.Suspects = append(t.Suspects, edit)
		}
	}
}
