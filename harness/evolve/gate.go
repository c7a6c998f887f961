package evolve

import (
	"fmt"
	"maps"
	"slices"

	"skillslate/results/record"
)

// Tolerance is how far apart two means may be for rounding alone.
const Tolerance = 1e-9

// Measure sums up the outcomes of some items, which are in the same order.
func Measure(items []Item, outcomes []Outcome) record.Fitness {
	f, counts := record.Fitness{Items: len(items), Kinds: map[string]float64{}}, map[string]float64{}
	for i, item := range items {
		counts[item.Kind]++
		f.Kinds[item.Kind] += outcomes[i].Score
		f.Success += outcomes[i].Success
		f.Cost += outcomes[i].Cost
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		f.Kinds[kind] /= counts[kind]
		f.Score += f.Kinds[kind] / float64(len(counts))
	}
	f.Success /= float64(max(len(items), 1))
	return f
}

// Compare measures two texts' outcomes on the same items.
func Compare(items []Item, before, after []Outcome) *record.Contest {
	return &record.Contest{Before: Measure(items, before), After: Measure(items, after)}
}

// gate judges a contest on the validation part.
func gate(c record.Contest, ties bool, veto func(record.Contest) string) (passed bool, reason string) {
	gain := c.After.Score - c.Before.Score
	reason = fmt.Sprintf("validation went from %.1f%% to %.1f%%", 100*c.Before.Score, 100*c.After.Score)
	switch {
	case gain > Tolerance:
	case ties && gain > -Tolerance && c.After.Cost < c.Before.Cost:
		reason += fmt.Sprintf(", and the cost of mistakes from %v to %v", c.Before.Cost, c.After.Cost)
	default:
		return false, reason
	}
	if veto != nil {
		if objection := veto(c); objection != "" {
			return false, reason + ", but " + objection
		}
	}
	return true, reason
}
