package cpu

import (
	"math"
	"slices"

	"skillslate/kernels"
)

// Attention's uses of a core's scratch.
const (
	queryBuffer = iota
	outputBuffer
	scoreBuffer
	statisticBuffer
	outputGradientBuffer
	scoreGradientBuffer
)

// A look is the work of one band on one head of keys and values. Its rows are each query's heads of that group in turn.
type look struct {
	*Device
	*band
	*scratch
	head, group, size int
}

func (d *Device) look(s *scratch, p *plan, band, head int) look {
	return look{d, &p.bands[band], s, head, p.Queries / p.Keys, p.Size}
}

func (l *look) rows() int { return len(l.queries) * l.group }

// rowsOf returns the rows that a piece is for.
func (l *look) rowsOf(p *piece) (first, count int) {
	return p.queries.First * l.group, p.queries.Count * l.group
}

func (l *look) scale() float32 { return float32(1 / math.Sqrt(float64(l.size))) }

// each visits every row with the row of its query and the number of its head.
func (l *look) each(visit func(i, row, head int)) {
	for i := range l.queries {
		for j := range l.group {
			visit(i*l.group+j, l.queries[i].row, l.head*l.group+j)
		}
	}
}

// heads returns room for a head in each row, in whole panels.
func (l *look) heads(buffer int) matrix {
	length := roundUp(l.size, width)
	return byRows(l.floats(buffer, l.rows()*length), length)
}

// scores returns room for rows that are an odd number of cache lines long, and so fall in different sets of the cache.
func (l *look) scores(buffer, rows, cols int) matrix {
	return byRows(l.floats(buffer, rows*(cols|width)), cols|width)
}

func (l *look) gather(buffer int, from matrix, scale float32) matrix {
	m := l.heads(buffer)
	l.each(func(i, row, head int) { l.set.Scale(m.at(i, 0), from.at(row, head*l.size), l.size, scale) })
	return m
}

// upcoming returns the rows of a tensor that the next band is likely to use.
func (l *look) upcoming(t *matrix) []float32 {
	rest := t.words[(l.queries[len(l.queries)-1].row+1)*t.down:]
	return rest[:min(len(rest), len(l.queries)*t.down)]
}

// against sets c to the dot products of a's rows with a piece's rows of a tensor in panels.
func (l *look) against(c, a, panels *matrix, p *piece, ahead []float32) {
	first, rows := l.rowsOf(p)
	var b block
	b.c, b.a, b.b = *c, matrix{a.words[first*a.down:], a.down, 1}, panels.from(l.head*l.size, p.keys.First/width)
	b.rows, b.panels, b.depth, b.ahead = rows, p.panels(), l.size, ahead
	l.multiply(&b)
}

// mix adds to c's rows their weighted sums of a piece's rows of a tensor.
func (l *look) mix(c, weights, t *matrix, p *piece, ahead []float32) {
	first, rows := l.rowsOf(p)
	var b block
	b.c, b.a, b.b = c.from(first, 0), weights.left(p.lead()), byRows(t.words[p.keys.First*t.down+l.head*l.size:], t.down)
	b.rows, b.panels, b.depth, b.add, b.ahead = rows, c.down/width, p.keys.Count, true, ahead
	l.multiply(&b)
}

// inPanels returns a Plain tensor's copy with the layout of Keys.
func (d *Device) inPanels(t kernels.Tensor) kernels.Tensor {
	out := d.New(kernels.Shape{Rows: t.Rows, Cols: t.Cols, Use: kernels.Weight})
	d.crew.each(kernels.CeilDiv(t.Rows, width), 8*t.Cols, func(_ *scratch, i int) {
		d.transpose(values(out)[i*width*t.Cols:], values(t)[i*width*t.Cols:], t.Cols, cut(t.Rows, width, i).Count, t.Cols)
	})
	return out
}

func (p *plan) fits(y, logSums, q, k, v kernels.Tensor) bool {
	keys, values := kernels.Shape{Rows: k.Rows, Cols: p.Keys * p.Size}, kernels.Shape{Rows: v.Rows, Cols: p.Keys * p.Size}
	if k.Use == kernels.Keys {
		keys.Use, values.Use = kernels.Keys, kernels.Values
	}
	return plain(q, p.queries, p.Queries*p.Size) && alike(q, y) && (!logSums.Exists() || plain(logSums, q.Rows, p.Queries)) &&
		k.Shape == keys && v.Shape == values && min(k.Rows, v.Rows) >= p.keyRows
}

// cycles estimates the time of a look's products for some pairs of a query and a key.
func (p *plan) cycles(pairs int) int { return pairs * max(p.Queries/p.Keys, 2) * (p.Size + width) / 8 }

// Attend implements [kernels.Device].
func (d *Device) Attend(y, logSums, q, k, v, planned kernels.Tensor) {
	p := planned.Data.(*plan)
	require(p.fits(y, logSums, q, k, v), "Attend")
	if k.Use == kernels.Plain {
		k = d.inPanels(k)
		defer d.Free(k)
	}
	t, bands := &forward{y: rowsOf(y), q: rowsOf(q), keyPanels: panelsOf(k), v: rowsOf(v)}, len(p.bands)
	if logSums.Exists() {
		t.logSums = rowsOf(logSums)
	}
	decoding := p.queries*p.Queries/p.Keys <= bands*mergedRows
	d.crew.each(p.Keys*bands, p.cycles(p.pairs/bands), func(s *scratch, i int) {
		band, head := i%bands, i/bands // a head's keys stay in the cache for the next band
		if decoding {                  // they are read once, and the next head's lie beside them
			band, head = i/p.Keys, i%p.Keys
		}
		l := d.look(s, p, band, head)
		l.attend(t)
	})
}

// forward is the tensors that every look of Attend uses.
type forward struct{ y, logSums, q, keyPanels, v matrix }

func (l *look) attend(t *forward) {
	scores := l.score(t)
	tops, sums := l.exponentiate(&scores)
	out, ahead := l.heads(outputBuffer), l.upcoming(&t.y)
	clear(out.words)
	for i := range l.pieces {
		p := &l.pieces[i]
		weights := scores.from(p.queries.First*l.group, p.col/width)
		l.mix(&out, &weights, &t.v, p, ahead)
		ahead = nil
	}
	l.each(func(i, row, head int) { l.set.Scale(t.y.at(row, head*l.size), out.at(i, 0), l.size, 1/sums[i]) })
	if t.logSums.words != nil {
		l.each(func(i, row, head int) { *t.logSums.at(row, head) = tops[i] + float32(math.Log(float64(sums[i]))) })
	}
}

// score returns each row's scores, where columns that belong to no key are hidden.
func (l *look) score(t *forward) matrix {
	queries, scores, ahead := l.gather(queryBuffer, t.q, l.scale()), l.scores(scoreBuffer, l.rows(), l.cols), l.upcoming(&t.q)
	for i := range l.pieces {
		p := &l.pieces[i]
		first, rows := l.rowsOf(p)
		own, lead, end := scores.from(first, p.col/width), p.lead(), p.lead()+p.keys.Count
		l.against(&own, &queries, &t.keyPanels, p, ahead)
		ahead = nil
		for at := 0; at < rows*own.down; at += own.down {
			hide(own.words[at : at+lead])
			hide(own.words[at+end : at+roundUp(end, width)])
		}
	}
	return scores
}

// exponentiate turns scores into weights, which are 0 for later tokens. Its passes are apart so that a core overlaps the rows.
func (l *look) exponentiate(scores *matrix) (tops, sums []float32) {
	statistics := l.floats(statisticBuffer, 2*l.rows())
	tops, sums = statistics[:l.rows()], statistics[l.rows():]
	for i := range tops {
		q := &l.queries[i/l.group]
		own, n := scores.row(i), roundUp(q.visible, width)
		hide(own[q.visible:n])
		clear(own[n:max(n, q.end)])
	}
	for i := range tops {
		tops[i] = l.set.Largest(scores.at(i, 0), roundUp(l.queries[i/l.group].visible, width))
	}
	for i, top := range tops {
		sums[i] = l.set.Exp(scores.at(i, 0), roundUp(l.queries[i/l.group].visible, width), top, 1)
	}
	return tops, sums
}

var hidden = slices.Repeat([]float32{float32(math.Inf(-1))}, width)

// hide gives up to a panel's scores no weight.
func hide(scores []float32) {
	if len(scores) > 0 {
		copy(scores, hidden)
	}
}
