package builtin

import (
	"slices"
	"testing"

	"skillslate/results/record"
)

func TestAbstainAddsWholeSlatesWithNoOracleAndChangesNoOther(t *testing.T) {
	for _, terse := range []bool{false, true} {
		usual, all := generate(t, Options{Split: Validation, Terse: terse}).Tasks(), generate(t, Options{Split: Validation, Terse: terse, Abstain: true}).Tasks()
		for i, task := range usual {
			if digests(t, task) != digests(t, all[i]) {
				t.Errorf("%s has changed", task.ID)
			}
		}
		counts := map[string]int{}
		for _, task := range all[len(usual):] {
			var names []string
			misleading := 0
			for _, entry := range task.Slate.Entries {
				if names = append(names, entry.ID); entry.Category == record.Oracle || entry.Script == task.Solution {
					t.Errorf("%s fits %s", entry.ID, task.ID)
				} else if entry.Category == record.Misleading {
					misleading++
				}
			}
			if slices.Sort(names); len(slices.Compact(names)) != 16 || misleading != map[string]int{NearMiss: 6}[task.Benchmark] {
				t.Errorf("%s: %d misleading in %v", task.ID, misleading, names)
			}
			counts[task.Benchmark]++
		}
		if got := record.JSON(counts); got != `{"near-miss":32,"no-match":32,"plain":64}` {
			t.Error(got)
		}
	}
}
