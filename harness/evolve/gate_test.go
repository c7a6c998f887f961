package evolve

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"skillslate/results/record"
)

// mistaken is a balanced part of 152 with so many false positives and false negatives.
func mistaken(fp, fn int) record.Fitness {
	var items []Item
	var outcomes []Outcome
	for kind, wrong := range []int{fn, fp} {
		for i := range 76 {
			outcome := Outcome{Score: 1}
			if i < wrong {
				outcome = Outcome{Cost: float64(1 + kind)}
			}
			items, outcomes = append(items, Item{Kind: fmt.Sprint(kind)}), append(outcomes, outcome)
		}
	}
	return Measure(items, outcomes)
}

func TestGate(t *testing.T) {
	for _, c := range []struct {
		fp, fn           int
		strict, withTies bool
	}{{19, 10, true, true}, {10, 21, false, false}, {15, 15, false, true}, {20, 10, false, false}, {25, 5, false, false}} {
		contest := record.Contest{Before: mistaken(20, 10), After: mistaken(c.fp, c.fn)}
		strict, _ := gate(contest, false, nil)
		withTies, _ := gate(contest, true, nil)
		vetoed, _ := gate(contest, true, func(record.Contest) string { return "no" })
		if strict != c.strict || withTies != c.withTies || vetoed {
			t.Errorf("%+v: strict %v, with ties %v, vetoed %v", c, strict, withTies, vetoed)
		}
	}
}

func TestBuckets(t *testing.T) {
	for i, want := range []uint64{41, 74, 83, 38} {
		group := fmt.Sprint("conture-", i)
		if got, part := bucket("0", group), PartOf("0", group); got != want || part != []Part{Train, Validation, Test, Train}[i] {
			t.Errorf("%s: %d, in %s", group, got, part)
		}
	}
}

func TestBalanceKeepsTheSameItemsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var items []Item
		few, many := rapid.IntRange(1, 10).Draw(t, "few"), rapid.IntRange(10, 30).Draw(t, "many")
		for i := range few + many {
			items = append(items, Item{fmt.Sprint(i), fmt.Sprint(i < few)})
		}
		itself := func(it Item) Item { return it }
		kept, shuffled := Balance("0", items, itself), Balance("0", rapid.Permutation(items).Draw(t, "order"), itself)
		if len(kept) != 2*few || len(shuffled) != 2*few || !slices.Equal(kept[:few], items[:few]) ||
			slices.ContainsFunc(shuffled, func(it Item) bool { return !slices.Contains(kept, it) }) {
			t.Fatal(kept, shuffled)
		}
	})
}
