package diff

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

// edit applies the changes from a to b, and counts the lines that they keep.
func edit(a, b []int, classes, horizon int) (result []int, kept int) {
	at, kept := 0, len(a)
	for _, c := range findChanges(a, b, classes, horizon, func() {}) {
		result = append(append(result, a[at:c.old.start]...), b[c.new.start:c.new.end]...)
		at, kept = c.old.end, kept-c.old.len()
	}
	return append(result, a[at:]...), kept
}

func longestCommon(a, b []int) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			if row[j+1] = max(row[j], above[j+1]); x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}

func TestChangesAreShortest(t *testing.T) {
	const classes = 5
	lines := rapid.SliceOfN(rapid.IntRange(0, classes-1), 0, 300)
	guesttest.Property(t, func(t *rapid.T) {
		a, b := lines.Draw(t, "a"), lines.Draw(t, "b")
		got, kept := edit(a, b, classes, rapid.IntRange(0, 3).Draw(t, "horizon"))
		if want := longestCommon(a, b); !slices.Equal(got, b) || kept != want {
			t.Fatalf("got %v, keeping %d lines of a possible %d", got, kept, want)
		}
	})
}

func TestCostlyChangesAreStillRight(t *testing.T) {
	const size = 3 * maxCost
	random := rand.New(rand.NewPCG(1, 2))
	a, b := random.Perm(size), random.Perm(size)
	if got, _ := edit(a, b, size, 0); !slices.Equal(got, b) {
		t.Error("the changes do not make the new file")
	}
}
