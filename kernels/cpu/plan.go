package cpu

import (
	"slices"

	"skillslate/kernels"
)

// A row of scores is one head of one query.
const (
	bandRows   = 48  // of one run in a band
	mergedRows = 16  // of several runs in a band; more would leave cores idle when decoding
	pieceKeys  = 256 // so that a piece's keys stay in the cache while all its rows use them
)

type plan struct {
	kernels.Heads
	bands            []band
	queries, keyRows int // how many rows the tensors must have
	pairs            int // of a query and a key, in all pieces
}

// A band is queries whose scores are computed together, against pieces of the keys that some or all of them see.
type band struct {
	queries []query
	pieces  []piece // for each query, oldest first
	cols    int     // of scores
	pairs   int
}

type query struct {
	row     int
	visible int // the column after its own key
	end     int // the column after its last piece
}

// A piece is consecutive keys, for some of a band's queries. A key's column is in the same lane as its row. In a cache that
// makes a column the key's position; between other ranges, there may be columns that belong to no key.
type piece struct {
	keys, queries kernels.Range
	col           int
}

// A member is the queries that a band has of one run, and the keys that have yet to be put in pieces.
type member struct {
	queries kernels.Range // in the band
	keys    []kernels.Range
	unseen  int // the number of keys before its first query's own
}

// Plan implements [kernels.Device].
func (*Device) Plan(heads kernels.Heads, runs []kernels.Run) kernels.Tensor {
	require(heads.Keys > 0 && heads.Size > 0 && heads.Queries > 0 && heads.Queries%heads.Keys == 0, "Plan")
	p, group := &plan{Heads: heads}, heads.Queries/heads.Keys
	var (
		open    band
		members []member
	)
	for _, run := range runs {
		keys, total := joined(run.Keys)
		require(run.Queries.First >= 0 && run.Queries.Count > 0 && total >= run.Queries.Count, "Plan")
		p.queries = max(p.queries, run.Queries.First+run.Queries.Count)
		size := max(bandRows/group, 1)
		for i := range kernels.CeilDiv(run.Queries.Count, size) {
			part := cut(run.Queries.Count, size, i)
			if len(members) > 0 && ((len(open.queries)+part.Count)*group > mergedRows || members[0].keys[0].First != keys[0].First) {
				p.close(open, members)
				open, members = band{}, members[:0]
			}
			before := total - run.Queries.Count + part.First
			members = append(members, member{kernels.Range{First: len(open.queries), Count: part.Count}, leading(keys, before+part.Count), before})
			for j := range part.Count {
				open.queries = append(open.queries, query{row: run.Queries.First + part.First + j})
			}
		}
	}
	p.close(open, members)
	return kernels.Tensor{Data: p}
}

// joined merges adjacent ranges, and counts their rows.
func joined(ranges []kernels.Range) (merged []kernels.Range, total int) {
	for _, r := range ranges {
		require(r.First >= 0 && r.Count >= 0, "Plan")
		if last := len(merged) - 1; last >= 0 && merged[last].First+merged[last].Count == r.First {
			merged[last].Count += r.Count
		} else if r.Count > 0 {
			merged = append(merged, r)
		}
		total += r.Count
	}
	return merged, total
}

// leading returns a copy of the first n rows of ranges.
func leading(ranges []kernels.Range, n int) []kernels.Range {
	last := 0
	for ; n > ranges[last].Count; last++ {
		n -= ranges[last].Count
	}
	kept := slices.Clone(ranges[:last+1])
	kept[last].Count = n
	return kept
}

func (p *plan) close(b band, members []member) {
	b.divide(members, 0)
	for _, piece := range b.pieces {
		p.keyRows = max(p.keyRows, piece.keys.First+piece.keys.Count)
		b.pairs += piece.keys.Count * piece.queries.Count
	}
	p.bands, p.pairs = append(p.bands, b), p.pairs+b.pairs
}

// divide puts the members' keys in pieces, from a column on. Neighbours share a piece for as long as their keys are the same.
func (b *band) divide(members []member, col int) {
	for len(members) > 0 {
		if len(members[0].keys) == 0 {
			members = members[1:]
			continue
		}
		keys, sharers := commonKeys(members)
		first, last := members[0].queries, members[sharers-1].queries
		next := piece{keys, kernels.Range{First: first.First, Count: last.First + last.Count - first.First}, col + keys.First%width}
		b.pieces = append(b.pieces, next)
		for i := range sharers {
			b.consume(&members[i], next)
		}
		end := roundUp(next.col+keys.Count, width)
		b.cols = max(b.cols, end)
		b.divide(members[:sharers], end)
		members = members[sharers:]
	}
}

// commonKeys returns the first member's next keys, and how many members go on with them. It splits a range only between pages.
func commonKeys(members []member) (keys kernels.Range, sharers int) {
	keys = members[0].keys[0]
	keys.Count = min(keys.Count, pieceKeys-keys.First%width)
	for sharers = 1; sharers < len(members); sharers++ {
		other := members[sharers].keys
		if len(other) == 0 || other[0].First != keys.First {
			break
		}
		if other[0].Count != keys.Count {
			count := (keys.First+min(keys.Count, other[0].Count))/width*width - keys.First
			if count <= 0 {
				break
			}
			keys.Count = count
		}
	}
	return keys, sharers
}

func (b *band) consume(m *member, p piece) {
	for i := range m.queries.Count {
		q := &b.queries[m.queries.First+i]
		if own := m.unseen + i; own >= 0 && own < p.keys.Count {
			q.visible = p.col + own + 1
		}
		q.end = p.col + p.keys.Count
	}
	m.unseen -= p.keys.Count
	m.keys[0].First += p.keys.Count
	if m.keys[0].Count -= p.keys.Count; m.keys[0].Count == 0 {
		m.keys = m.keys[1:]
	}
}

// lead is the number of columns in a piece's first panel that come before its keys.
func (p *piece) lead() int { return p.keys.First % width }

func (p *piece) panels() int { return kernels.CeilDiv(p.lead()+p.keys.Count, width) }
