package plan

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"skillslate/kernels"
)

// drawTree also returns the row before each row.
func drawTree(t *rapid.T) (segments []kernels.Segment, earlier map[int32]int32) {
	earlier, rows := map[int32]int32{nowhere: nowhere}, 0
	for i := range rapid.IntRange(1, 9).Draw(t, "segments") {
		count := rapid.SampledFrom([]int{1, 1, 2, 3, 16, 17, 64, 130}).Draw(t, "rows")
		s, before := kernels.Segment{Rows: kernels.Range{First: rows, Count: count}, From: rapid.IntRange(kernels.Fresh, i-1).Draw(t, "from")}, nowhere
		if s.From != kernels.Fresh {
			before = segments[s.From].Rows.First + segments[s.From].Rows.Count - 1
		}
		for range count {
			earlier[int32(rows)], before, rows = int32(before), rows, rows+1
		}
		segments = append(segments, s)
	}
	return segments, earlier
}

func TestAStretchKnowsTheRowsOnBothSidesOfIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		segments, earlier := drawTree(t)
		c := Convolve(segments, true)
		for _, s := range c.Stretches {
			if last := earlier[s.Row]; s.Before != (history{earlier[earlier[last]], earlier[last], last}) {
				t.Fatalf("%+v has the wrong rows before it", s)
			}
			want, got := map[Follower]int{}, map[Follower]int{}
			for row, seen := range earlier {
				for distance := int32(1); distance < MaxTaps; distance, seen = distance+1, earlier[seen] {
					if seen == s.Row+s.Count-1 {
						want[Follower{row, distance}]++
					}
				}
			}
			for _, f := range c.Followers[s.Follower:][:s.Followers] {
				got[f]++
			}
			if !maps.Equal(got, want) {
				t.Fatalf("%+v has the followers %v, and not %v", s, got, want)
			}
		}
	})
}

func TestACourseComesALevelAfterItsParent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		segments, earlier := drawTree(t)
		r, children := Tree(segments), int32(0)
		level := func(slot int32) int {
			return slices.IndexFunc(r.Levels, func(l kernels.Range) bool { return l.First <= int(slot) && int(slot) < l.First+l.Count })
		}
		for slot, c := range r.Courses {
			parent := Course{Children: int32(len(segments))}
			if children += c.Children; c.From != kernels.Fresh {
				parent, children = r.Courses[c.From], children-1
			}
			adopted := parent.Child <= c.To && c.To < parent.Child+parent.Children && parent.Row+parent.Count-1 == earlier[c.Row]
			if !adopted || int(c.To) != slot || level(c.To) != level(c.From)+1 || r.Chunks[c.Chunk].Row != c.Row {
				t.Fatalf("%+v is out of place in %+v", c, r)
			}
		}
		if len(r.Courses) != len(segments) || children != 0 {
			t.Fatalf("%+v does not have each segment once", r)
		}
	})
}
