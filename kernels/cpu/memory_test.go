package cpu

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestArenaNeitherOverlapsNorHoards(t *testing.T) {
	sizes := rapid.OneOf(rapid.IntRange(1, 5000), rapid.IntRange(regionFloats/3, regionFloats+1000))
	rapid.Check(t, func(t *rapid.T) {
		var (
			a    arena
			live []*buffer
		)
		defer a.close()
		for _, n := range rapid.SliceOfN(sizes, 1, 12).Draw(t, "sizes") {
			b := a.allocate(n)
			if slices.ContainsFunc(live, func(other *buffer) bool {
				return other.region == b.region && other.first < b.first+padded(n) && b.first < other.first+other.count
			}) {
				t.Fatalf("%v is in use", b.extent)
			}
			live = append(live, b)
			if i := rapid.IntRange(0, 2*len(live)).Draw(t, "freed"); i < len(live) {
				a.free(live[i])
				live = slices.Delete(live, i, i+1)
			}
		}
		for _, b := range live {
			a.free(b)
		}
		if a.trim(); len(a.regions) > 1 || len(a.regions) == 1 && (!a.regions[0].idle() || !a.regions[0].shared) {
			t.Fatalf("%d regions are left, the first with gaps %v", len(a.regions), a.regions[0].gaps)
		}
	})
}

func TestAPassLeavesItsMemoryToTheNextButNotBesideACache(t *testing.T) {
	var a arena
	defer a.close()
	for _, b := range []*buffer{a.allocate(regionFloats / 2), a.allocate(regionFloats / 2), a.allocate(regionFloats / 2)} {
		a.free(b)
	}
	if len(a.regions) != 3 {
		t.Errorf("%d regions are left after a pass", len(a.regions))
	}
	if a.free(a.allocateSparse(1)); len(a.regions) != 1 {
		t.Errorf("%d regions are left after a cache", len(a.regions))
	}
}
