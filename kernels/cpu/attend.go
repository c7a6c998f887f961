package cpu

import (
	"math"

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
func (l *look) rowsOf(p piece) (first, count int) {
	return p.queries.First * l.group, p.queries.Count * l.group
}

func (l *look) scale() float32 { return float32(1 / math.Sqrt(float64(l.size))) }

// each visits every row with the row of its query and the number of its head.
func (l *look) each(visit func(i int, q query, head int)) {
	for i, q := range l.queries {
		for j := range l.group {
			visit(i*l.group+j, q, l.head*l.group+j)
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

func (l *look) gather(buffer int, t kernels.Tensor, scale float32) matrix {
	m := l.heads(buffer)
	l.each(func(i int, q query, head int) { l.set.Scale(&m.row(i)[0], &row(t, q.row)[head*l.size], l.size, scale) })
	return m
}

// against sets c to the dot products of a's rows with a piece's rows of a tensor in panels.
func (l *look) against(c, a matrix, t kernels.Tensor, p piece) {
	first, rows := l.rowsOf(p)
	b := panelsOf(t).from(l.head*l.size, p.keys.First/width)
	l.multiply(&block{c: c, a: a.from(first, 0).left(0), b: b, rows: rows, panels: p.panels(), depth: l.size})
}

// mix adds to c's rows their weighted sums of a piece's rows of a tensor.
func (l *look) mix(c, weights matrix, t kernels.Tensor, p piece) {
	first, rows := l.rowsOf(p)
	b := byRows(values(t)[p.keys.First*t.Cols+l.head*l.size:], t.Cols)
	l.multiply(&block{c: c.from(first, 0), a: weights.left(p.lead()), b: b, rows: rows, panels: c.down / width, depth: p.keys.Count, add: true})
}

// inPanels returns a Plain tensor's copy with the layout of Keys.
func (d *Device) inPanels(t kernels.Tensor) kernels.Tensor {
	out := d.New(kernels.Shape{Rows: t.Rows, Cols: t.Cols, Use: kernels.Weight})
	d.crew.each(ceilDiv(t.Rows, width), 8*t.Cols, func(_ *scratch, i int) {
		d.transpose(panelsOf(out).from(0, i).words, values(t)[i*width*t.Cols:], t.Cols, cut(t.Rows, width, i).Count, t.Cols)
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
	bands := len(p.bands)
	d.crew.each(p.Keys*bands, p.cycles(p.pairs/bands), func(s *scratch, i int) {
		l := d.look(s, p, bands-1-i%bands, i/bands) // a run's last bands are its longest
		l.attend(y, logSums, q, k, v)
	})
}

func (l *look) attend(y, logSums, q, k, v kernels.Tensor) {
	queries, scores := l.gather(queryBuffer, q, l.scale()), l.scores(scoreBuffer, l.rows(), l.cols)
	for _, p := range l.pieces {
		first, rows := l.rowsOf(p)
		own := scores.from(first, p.col/width)
		l.against(own, queries, k, p)
		for i := 0; i < rows && (p.lead() > 0 || p.keys.Count%width > 0); i++ {
			hide(own.from(i, 0).words[:p.lead()])
			hide(own.from(i, 0).words[p.lead()+p.keys.Count : p.panels()*width])
		}
	}
	sums := l.floats(statisticBuffer, l.rows())
	l.each(func(i int, q query, head int) {
		own, n := scores.row(i), roundUp(q.visible, width)
		hide(own[q.visible:n])
		clear(own[n:max(n, q.end)])
		top := l.set.Largest(&own[0], n)
		sums[i] = l.set.Exp(&own[0], n, top, 1)
		if logSums.Exists() {
			row(logSums, q.row)[head] = top + float32(math.Log(float64(sums[i])))
		}
	})
	out := l.heads(outputBuffer)
	clear(out.words)
	for _, p := range l.pieces {
		l.mix(out, scores.from(p.queries.First*l.group, p.col/width), v, p)
	}
	l.each(func(i int, q query, head int) {
		l.set.Scale(&row(y, q.row)[head*l.size], &out.row(i)[0], l.size, 1/sums[i])
	})
}

// hide gives scores no weight.
func hide(scores []float32) {
	for i := range scores {
		scores[i] = float32(math.Inf(-1))
	}
}
