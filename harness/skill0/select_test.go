package skill0

import (
	"slices"
	"strings"
	"testing"

	"skillslate/results/record"
)

func counted(name string, with, without, pairs int) record.Helpfulness {
	return record.Helpfulness{Skill: name, With: with, Without: without, Pairs: pairs}
}

var sixFiles = []record.Helpfulness{
	counted("f", 0, 0, 10), counted("e", 7, 4, 10), counted("d", 9, 4, 10), counted("c", 4, 5, 10), counted("b", 6, 6, 10), counted("a", 8, 5, 10),
}

func TestSelect(t *testing.T) {
	for _, c := range []struct {
		Selection
		measured []record.Helpfulness
		budget   int
		want     string
	}{
		{Selection{}, sixFiles, 6, "daef"},
		{Selection{}, sixFiles, 3, "dae"},
		{Selection{}, sixFiles, 2, "da"},
		{Selection{}, sixFiles, 0, ""},
		{Selection{NoFilter: true}, sixFiles, 6, "daebfc"},
		{Selection{}, []record.Helpfulness{counted("general", 12, 0, 60), counted("own", 3, 0, 10), counted("alike", 3, 2, 5)}, 3, "ownalikegeneral"},
	} {
		if got := strings.Join(c.Select(c.measured, c.budget, 1), ""); got != c.want {
			t.Errorf("%+v with a budget of %d: %q, want %q", c.Selection, c.budget, got, c.want)
		}
	}
}

func TestRandomChoiceIsSeededAndFiltered(t *testing.T) {
	random, ever := Selection{Random: true, Seed: 7}, []string{}
	for step := range 30 {
		chosen := random.Select(sixFiles, 2, step)
		if again := random.Select(sixFiles, 2, step); len(chosen) != 2 || !slices.Equal(chosen, again) {
			t.Errorf("after step %d: %v, then %v", step, chosen, again)
		}
		ever = append(ever, chosen...)
	}
	if slices.Sort(ever); strings.Join(slices.Compact(ever), "") != "adef" {
		t.Error(ever)
	}
}
