package skill0

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBudgets(t *testing.T) {
	for sizes, want := range map[[2]int]string{
		{6, 3}: "[6 3 0]", {5, 3}: "[5 3 0]", {6, 5}: "[6 5 3 2 0]", {5, 4}: "[5 4 2 0]", {1, 3}: "[1 1 0]",
	} {
		if got, err := Budgets(sizes[0], sizes[1]); fmt.Sprint(got) != want || err != nil {
			t.Errorf("%d files in %d stages: %v, %v", sizes[0], sizes[1], got, err)
		}
	}
}

func TestThePapersSchedule(t *testing.T) {
	s, err := NewSchedule([]int{6, 3, 0}, 180, 0)
	if err != nil {
		t.Fatal(err)
	}
	var budgets, checks []int
	for step := 1; step <= 180; step++ {
		if budgets = append(budgets, s.Budget(step)); s.checksAfter(step) {
			checks = append(checks, step)
		}
	}
	if want := slices.Concat(slices.Repeat([]int{6}, 60), slices.Repeat([]int{3}, 60), make([]int, 60)); !slices.Equal(budgets, want) {
		t.Error(budgets)
	}
	if fmt.Sprint(checks) != "[10 20 30 40 50 60 70 80 90 100 110]" {
		t.Error(checks)
	}
}

func TestEveryCutOfTheBudgetHasItsCheck(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		files, stages := rapid.IntRange(1, 30).Draw(t, "files"), rapid.IntRange(2, 12).Draw(t, "stages")
		budgets, _ := Budgets(files, stages)
		s, err := NewSchedule(budgets, rapid.IntRange(stages, 400).Draw(t, "steps"), 0)
		if err != nil || s.Budget(1) != files || s.Budget(s.Steps) != 0 {
			t.Fatal(s, err)
		}
		for step := 1; step < s.Steps; step++ {
			if next := s.Budget(step + 1); next > 0 && next != s.Budget(step) && !s.checksAfter(step) {
				t.Fatalf("%+v has no check after step %d", s, step)
			}
		}
	})
}

func TestBadSchedulesAreRefused(t *testing.T) {
	for want, s := range map[string]Schedule{
		"grows from 3 to 4 at stage 3":        {[]int{6, 3, 4}, 30, 0},
		"too few stages":                      {[]int{6}, 30, 0},
		"below 0":                             {[]int{6, -1}, 30, 0},
		"at least as many steps":              {[]int{6, 3, 0}, 2, 0},
		"does not divide a stage of 10 steps": {[]int{6, 3, 0}, 32, 4},
	} {
		if _, err := NewSchedule(s.Budgets, s.Steps, s.Interval); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", s, err, want)
		}
	}
}
