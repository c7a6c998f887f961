package score

import (
	"math/rand/v2"
	"testing"

	"skillslate/results/record"
)

// appraised has so many tasks and repeats, and asks each side whether a repeat passed.
func appraised(cases bool, tasks, repeats int, with, without func(repeat int) bool) Worth {
	side := func(passes func(int) bool) []outcome {
		outcomes := make([]outcome, repeats)
		for i := range outcomes {
			if outcomes[i].status = record.Failed; passes(i) {
				outcomes[i].status = record.Passed
			}
		}
		return outcomes
	}
	var p paired
	for range tasks {
		p.add(repeats, side(with), side(without))
	}
	return p.worth(record.Policy{}, cases)
}

func TestAdvice(t *testing.T) {
	for _, c := range []struct {
		cases                         bool
		tasks, repeats, with, without int // the last two are passes on each task
		want                          string
	}{
		{true, 1, 1, 1, 0, "unclear few trials"},
		{true, 1, 3, 3, 0, "unclear few trials"},
		{true, 1, 4, 4, 0, "keep helps"},
		{true, 1, 15, 0, 15, "delete harms"},
		{true, 2, 15, 1, 9, "fix harms"},
		{true, 1, 15, 15, 15, "unclear few trials"},
		{true, 2, 15, 15, 15, "delete no gain"},
		{true, 2, 15, 0, 0, "fix no gain"},
		{true, 2, 15, 8, 7, "unclear few trials"},
		{false, 1, 100, 100, 0, "unclear few trials"}, // one task says little of others
		{false, 8, 1, 1, 0, "keep helps"},
	} {
		w := appraised(c.cases, c.tasks, c.repeats, func(i int) bool { return i < c.with }, func(i int) bool { return i < c.without })
		if got := string(w.Verdict) + " " + w.Reason; got != c.want {
			t.Errorf("%+v: %s, %v", c, got, *w.Interval)
		}
	}
}

func TestLuckIsSeldomCalledAnEffect(t *testing.T) {
	const runs = 1000
	random := rand.New(rand.NewPCG(1, 1))
	coin := func(int) bool { return random.IntN(2) == 0 }
	for _, size := range [][2]int{{1, 3}, {1, 15}, {3, 2}, {3, 15}, {12, 1}} {
		reasons := map[string]int{}
		for range runs {
			reasons[appraised(true, size[0], size[1], coin, coin).Reason]++
		}
		if claimed := reasons["helps"] + reasons["harms"]; claimed > runs/20 {
			t.Errorf("%d cases of %d pairs: an effect in %d of %d runs", size[0], size[1], claimed, runs)
		}
	}
}
