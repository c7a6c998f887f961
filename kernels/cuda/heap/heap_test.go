package heap

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestBlocksNeverOverlapAndAllComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := Block{1 << 20, 64 * alignment}
		h := Over(all)
		var live []Block
		for _, size := range rapid.SliceOf(rapid.Int64Range(-8, 12*alignment)).Draw(t, "sizes, or which to free") {
			if size <= 0 && len(live) > 0 {
				i := int(-size) % len(live)
				h.Free(live[i])
				live = slices.Delete(live, i, i+1)
			} else if b := h.New(max(size, 1)); b != (Block{}) {
				overlaps := slices.ContainsFunc(live, func(other Block) bool { return b.Address < other.End() && other.Address < b.End() })
				if overlaps || b.Size < size || b.Address%alignment != 0 || b.Address < all.Address || b.End() > all.End() {
					t.Fatalf("%d bytes got %+v, beside %+v", size, b, live)
				}
				live = append(live, b)
			}
		}
		for _, b := range live {
			h.Free(b)
		}
		if got := h.New(all.Size); got != all {
			t.Fatalf("the gaps are %+v", h.gaps)
		}
	})
}
