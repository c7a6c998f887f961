package skill0

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"skillslate/results/record"
)

// A Selection is the rule that picks skills at a check. The zero value is SKILL0's, and the fields are its ablations.
type Selection struct {
	NoFilter bool   // a skill that does not help may be picked too
	Random   bool   // in place of the ranking
	Seed     uint64 // of that choice
}

// Select returns up to budget skills, the most helpful first.
func (s Selection) Select(measured []record.Helpfulness, budget, step int) []string {
	kept := slices.DeleteFunc(slices.Clone(measured), func(h record.Helpfulness) bool { return !s.NoFilter && !passes(h) })
	slices.SortFunc(kept, func(a, b record.Helpfulness) int {
		// The fractions are compared exactly, so that equal gains tie.
		return cmp.Or(cmp.Compare((b.With-b.Without)*a.Pairs, (a.With-a.Without)*b.Pairs), cmp.Compare(a.Skill, b.Skill))
	})
	if s.Random {
		rand.New(rand.NewPCG(s.Seed, uint64(step))).Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
	}
	selected := make([]string, min(budget, len(kept)))
	for i := range selected {
		selected[i] = kept[i].Skill
	}
	return selected
}

// passes also keeps a skill whose tasks always fail, or a weak policy would lose them all at the first check.
func passes(h record.Helpfulness) bool { return h.With > h.Without || h.With == 0 && h.Without == 0 }
