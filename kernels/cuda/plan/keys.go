package plan

import (
	"slices"

	"skillslate/kernels"
)

// A stretch is queries in a row. Its i'th sees a block's keys up to i + diagonal.
type stretch struct {
	kernels.Range
	diagonal int
}

// A block is up to a tile of keys that are all in the same ranges, and the queries that see them.
type block struct {
	kernels.Range
	seenBy []stretch
}

// cutBlocks covers so many rows of keys.
func cutBlocks(runs []kernels.Run, rows int) (blocks []block) {
	cuts := []int{0, rows}
	for _, run := range runs {
		for _, keys := range run.Keys {
			cuts = append(cuts, keys.First, keys.First+keys.Count)
		}
	}
	slices.Sort(cuts)
	for i, end := range cuts[1:] {
		for row := cuts[i]; row < end; row += tileRows {
			blocks = append(blocks, block{Range: kernels.Range{First: row, Count: min(tileRows, end-row)}})
		}
	}
	return blocks
}

// see adds a stretch, joining it to the last if that hides none of the keys from either.
func (b *block) see(s stretch) {
	if n := len(b.seenBy); n > 0 {
		last := &b.seenBy[n-1]
		if last.First+last.Count == s.First && min(s.diagonal, last.diagonal+last.Count) >= b.Count-1 {
			last.Count += s.Count
			return
		}
	}
	b.seenBy = append(b.seenBy, s)
}

// Keys is for the kernel that owns rows of keys, of which there are so many.
func Keys(runs []kernels.Run, rows int) Plan {
	blocks := cutBlocks(runs, rows)
	for _, run := range runs {
		ahead := run.Queries.Count // how far the next key is after the run's first query
		for _, keys := range run.Keys {
			ahead -= keys.Count
		}
		for _, keys := range run.Keys {
			i, _ := slices.BinarySearchFunc(blocks, keys.First, func(b block, row int) int { return b.First - row })
			for ; i < len(blocks) && blocks[i].First < keys.First+keys.Count; i++ {
				blind := max(ahead, 0)
				blocks[i].see(stretch{kernels.Range{First: run.Queries.First + blind, Count: run.Queries.Count - blind}, blind - ahead})
				ahead += blocks[i].Count
			}
		}
	}
	var items []item
	var tiles []int32
	for _, b := range blocks {
		first := len(tiles) / 4
		for _, s := range b.seenBy {
			for at := 0; at < s.Count; at += tileRows {
				tiles = words(tiles, s.First+at, min(tileRows, s.Count-at), s.diagonal+at, 0)
			}
		}
		items = append(items, item{int32(b.First), int32(b.Count), int32(first), int32(len(tiles)/4 - first)})
	}
	return Plan{Words: pack(items, len(items), 4, tiles), Items: len(items)}
}
