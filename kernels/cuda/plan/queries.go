package plan

import "skillslate/kernels"

// leastPiece is the fewest tiles that are worth a block of their own.
const leastPiece = 4

// A keyTile is up to 64 keys in a row, by their positions in a sequence.
type keyTile struct {
	rows            [tileRows / chunkRows]int32
	position, count int32
}

// A member is a run, with its keys in tiles.
type member struct {
	queries   kernels.Range
	position  int // of its first query
	tiles     []keyTile
	pieces    int // in all its spans
	slot      int // of its first query's first piece
	piecesCut int // in the spans that have been laid out
}

func newMember(run kernels.Run) *member {
	m, position := &member{queries: run.Queries}, 0
	for _, keys := range run.Keys {
		for at := 0; at < keys.Count; at += chunkRows {
			if n := len(m.tiles); n == 0 || m.tiles[n-1].count == tileRows || m.tiles[n-1].count%chunkRows != 0 {
				m.tiles = append(m.tiles, keyTile{position: int32(position + at)})
			}
			tile := &m.tiles[len(m.tiles)-1]
			tile.rows[tile.count/chunkRows] = int32(keys.First + at)
			tile.count += int32(min(chunkRows, keys.Count-at))
		}
		position += keys.Count
	}
	m.position = position - run.Queries.Count
	return m
}

// A span is tiles that its members' queries go through together.
type span struct {
	members []*member
	tiles   []keyTile
}

func (s span) queries() (n int) {
	for _, m := range s.members {
		n += m.queries.Count
	}
	return n
}

// share groups members by their tiles from one on, so that a prefix which several have is read once.
func share(spans []span, members []*member, from int) []span {
	var order []keyTile
	groups := map[keyTile][]*member{}
	for _, m := range members {
		if from < len(m.tiles) {
			if groups[m.tiles[from]] == nil {
				order = append(order, m.tiles[from])
			}
			groups[m.tiles[from]] = append(groups[m.tiles[from]], m)
		}
	}
	for _, first := range order {
		group := groups[first]
		common := group[0].tiles[from:]
		for _, m := range group[1:] {
			n := 0
			for n < min(len(common), len(m.tiles)-from) && common[n] == m.tiles[from+n] {
				n++
			}
			common = common[:n]
		}
		spans = share(append(spans, span{group, common}), group, from+len(common))
	}
	return spans
}

// A Sweep says how queries are shared out among blocks.
type Sweep struct {
	kernels.Heads
	// Rows is how many a block has. A row is one head of one query, among those that share a head of keys.
	Rows int
	// Blocks, if set, is how many keep the device busy. A query's keys are then cut into pieces to make about that many,
	// and each piece's result has a slot until they are merged.
	Blocks int
	// Share has runs go through a common prefix together, which also makes pieces.
	Share bool
}

func (s Sweep) group() int { return s.Queries / s.Keys }

// Plan is for the kernels that own rows of queries.
func (s Sweep) Plan(runs []kernels.Run) Plan {
	members, spans := make([]*member, len(runs)), []span(nil)
	for i, run := range runs {
		if members[i] = newMember(run); !s.Share {
			spans = append(spans, span{members[i : i+1], members[i].tiles})
		}
	}
	if s.Share {
		spans = share(nil, members, 0)
	}
	l := layout{Sweep: s, piece: s.pieceTiles(spans)}
	for _, sp := range spans {
		for _, m := range sp.members {
			m.pieces += kernels.CeilDiv(len(sp.tiles), l.piece)
		}
	}
	for _, m := range members {
		l.giveSlots(m)
	}
	for _, sp := range spans {
		l.add(sp)
	}
	p := Plan{Items: len(l.items), Merges: Steady(len(l.merges) / 3), Slots: Steady(l.slots)}
	if s.Share {
		p.Items = Steady(p.Items)
	}
	p.Words = pack(l.items, p.Items, len(item{}), l.queries, l.tiles, append(l.merges, make([]int32, 3*p.Merges-len(l.merges))...))
	return p
}

func (s Sweep) pieceTiles(spans []span) int {
	work := 0
	for _, sp := range spans {
		work += kernels.CeilDiv(sp.queries()*s.group(), s.Rows) * len(sp.tiles) * s.Keys
	}
	return max(leastPiece, kernels.CeilDiv(work, max(s.Blocks, 1)))
}

type layout struct {
	Sweep
	piece, slots           int
	items                  []item
	queries, tiles, merges []int32
}

func (l *layout) giveSlots(m *member) {
	m.slot = l.slots
	for i := 0; m.pieces > 1 && i < m.queries.Count; i++ {
		l.merges = words(l.merges, m.queries.First+i, l.slots, m.pieces)
		l.slots += m.pieces
	}
}

func (l *layout) add(sp span) {
	first, tile := len(l.queries)/4*l.group(), len(l.tiles)/6
	for _, m := range sp.members {
		for i := range m.queries.Count {
			slot := -1
			if m.pieces > 1 {
				slot = m.slot + i*m.pieces + m.piecesCut
			}
			l.queries = words(l.queries, m.queries.First+i, m.position+i, slot, 0)
		}
		m.piecesCut += kernels.CeilDiv(len(sp.tiles), l.piece)
	}
	for _, t := range sp.tiles {
		l.tiles = append(append(l.tiles, t.rows[:]...), t.position, t.count)
	}
	all, pieces := sp.queries()*l.group(), kernels.CeilDiv(len(sp.tiles), l.piece)
	for row := 0; row < all; row += l.Rows {
		rows, seen := min(l.Rows, all-row), len(sp.tiles)
		if m := sp.members[0]; len(sp.members) == 1 && m.pieces == 1 { // with slots, every piece must give a result
			for int(sp.tiles[seen-1].position) > m.position+(row+rows-1)/l.group() {
				seen--
			}
		}
		for piece := range pieces {
			from, to := piece*seen/pieces, (piece+1)*seen/pieces
			l.items = append(l.items, item{int32(first + row), int32(rows), int32(tile + from), int32(to - from), int32(piece)})
		}
	}
}
