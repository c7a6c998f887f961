package trials

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

var ours, theirs = skill.New("ours", "Invoices", "", nil), skill.New("theirs", "Flights", "", nil)

func task(id int, prompt string, oracle *skill.Skill, others ...*skill.Skill) *tasks.Task {
	t := &tasks.Task{ID: fmt.Sprint(id), Prompt: prompt, Slate: tasks.Slate{Entries: []tasks.Entry{{Skill: oracle, Category: record.Oracle}}}}
	for _, other := range others {
		t.Slate.Entries = append(t.Slate.Entries, tasks.Entry{Skill: other, Category: record.Relevant})
	}
	return t
}

func names(cases []Case) (all []string) {
	for _, c := range cases {
		all = append(all, c.Name())
	}
	return all
}

func TestEachPartHasBothKindsAndItsOwnPrompts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all []*tasks.Task
		for _, oracle := range []*skill.Skill{ours, theirs} {
			for i := range rapid.IntRange(4, 20).Draw(t, "prompts") {
				for copies := range rapid.IntRange(1, 2).Draw(t, "copies") {
					all = append(all, task(len(all), fmt.Sprint(oracle.ID, i)+strings.Repeat(" ", copies), oracle))
				}
			}
		}
		subject, salt := Subject{ours, Description}, rapid.String().Draw(t, "salt")
		split, err := Divide(subject, all, 100, salt)
		if err != nil || len(split.All()) != len(all) {
			t.Fatal(split, err)
		}
		partOf := map[string]int{}
		for part, cases := range [][]Case{split.Train, split.Validation, split.Test} {
			kinds := map[bool]bool{}
			for _, c := range cases {
				prompt := strings.TrimSpace(c.Prompt)
				if earlier, seen := partOf[prompt]; seen && earlier != part {
					t.Fatalf("%q is in two parts", prompt)
				}
				partOf[prompt], kinds[c.Wants] = part, true
			}
			if len(kinds) != 2 {
				t.Fatalf("part %d has only %v", part, kinds)
			}
		}
		if moved, _ := Divide(subject, rapid.Permutation(all).Draw(t, "order"), 100, salt); !slices.Equal(names(moved.All()), names(split.All())) {
			t.Fatal("the split depends on the order of the file")
		}
	})
}

func TestTheNearestOthersAreKept(t *testing.T) {
	var all []*tasks.Task
	for i := range 4 {
		all = append(all, task(len(all), fmt.Sprint("Sum ", i), ours), task(len(all)+1, fmt.Sprint("The invoices of flight ", i), theirs))
	}
	for i := range 100 {
		all = append(all, task(len(all), fmt.Sprint("Flight ", i), theirs))
	}
	split, err := Divide(Subject{ours, Description}, all, 8, "")
	near := slices.DeleteFunc(split.All(), func(c Case) bool { return !strings.Contains(c.Prompt, "invoices") })
	if err != nil || len(split.All()) != 12 || len(near) != 4 {
		t.Error(names(split.All()), err)
	}
}

func TestAVersionTakesItsPlaceInASlateOrJoinsIt(t *testing.T) {
	edited, _ := ours.WithDescription("Bills")
	shown := func(slate tasks.Slate) (all []string) {
		for _, entry := range slate.Shuffled(0) {
			all = append(all, entry.Description)
		}
		return all
	}
	subject, third := Subject{ours, Description}, skill.New("third", "Gardens", "", nil)
	has, lacks := task(0, "", theirs, ours, third), task(1, "", theirs, third)
	before := strings.Join(shown(has.Slate), " ")
	replaced := subject.request(Case{Task: has}, edited).Task
	if oracle, _ := replaced.Oracle(); oracle.ID != "theirs" || strings.Join(shown(replaced.Slate), " ") != strings.Replace(before, "Invoices", "Bills", 1) {
		t.Errorf("%v, from %s", shown(replaced.Slate), before)
	}
	if oracle, _ := subject.request(Case{task(2, "", ours, theirs, third), true}, edited).Task.Oracle(); oracle.Skill != edited {
		t.Errorf("the oracle is %v", oracle)
	}
	if got := shown(subject.request(Case{Task: lacks}, edited).Task.Slate); len(got) != 3 || !slices.Contains(got, "Bills") {
		t.Error(got)
	}
	if got := shown(subject.request(Case{Task: has}, nil).Task.Slate); len(got) != 2 || slices.Contains(got, "Invoices") || strings.Join(shown(has.Slate), " ") != before {
		t.Error(got, shown(has.Slate))
	}
}

func TestTwoSkillsOfOneNameAreRefused(t *testing.T) {
	if _, err := Find([]*tasks.Task{task(0, "", ours), task(1, "", skill.New("ours", "Bills", "", nil))}, "ours"); err == nil {
		t.Error("one was chosen")
	}
}

func TestABetterChoiceMayNotLowerSuccess(t *testing.T) {
	before := record.Fitness{Kinds: map[string]float64{wanted: 0.5, unwanted: 1}, Success: 0.5}
	after := record.Fitness{Kinds: map[string]float64{wanted: 1, unwanted: 1}, Success: 0.25}
	if got := veto(record.Contest{Before: before, After: after}); got != "success fell from 50.0% to 25.0%" {
		t.Error(got)
	}
}
