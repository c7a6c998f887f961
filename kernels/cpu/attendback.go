package cpu

import (
	"math"

	"skillslate/kernels"
)

// maxShards is fixed, so that the order of sums does not depend on the number of cores.
const maxShards = 8

// A shard is consecutive bands. It has its own sums for the gradients of the keys and values that they see.
type shard struct {
	firstBand, endBand int
	firstKey, endKey   int
	dk, dv             kernels.Tensor // each head's rows in turn, in whole panels
}

// shards cuts the bands into about equal work.
func (p *plan) shards() (shards []shard) {
	done := 0
	for i, b := range p.bands {
		if done*maxShards >= len(shards)*p.pairs {
			shards = append(shards, shard{firstBand: i, firstKey: math.MaxInt})
		}
		s := &shards[len(shards)-1]
		for _, piece := range b.pieces {
			s.firstKey, s.endKey = min(s.firstKey, piece.keys.First), max(s.endKey, piece.keys.First+piece.keys.Count)
		}
		s.endBand, done = i+1, done+b.pairs
	}
	return shards
}

// sums returns a head's rows of the shard's dk or dv.
func (s *shard) sums(t kernels.Tensor, head int) matrix {
	size := (s.endKey - s.firstKey) * t.Cols
	return byRows(values(t)[head*size:][:size], t.Cols)
}

// backward is the tensors that every look of AttendBack uses.
type backward struct{ dq, dy, y, logSums, q, k, keyPanels, valuePanels kernels.Tensor }

// AttendBack implements [kernels.Device].
func (d *Device) AttendBack(dq, dk, dv, dy, y, logSums, q, k, v, planned kernels.Tensor) {
	p := planned.Data.(*plan)
	require(p.fits(y, logSums, q, k, v) && logSums.Exists() && k.Use == kernels.Plain && alike(q, dq, dy) && alike(k, v, dk, dv), "AttendBack")
	t := backward{dq, dy, y, logSums, q, k, d.inPanels(k), d.inPanels(v)}
	defer d.Free(t.keyPanels)
	defer d.Free(t.valuePanels)
	shards := p.shards()
	for i, s := range shards {
		shape := kernels.Shape{Rows: p.Keys * (s.endKey - s.firstKey), Cols: roundUp(p.Size, width)}
		shards[i].dk, shards[i].dv = d.New(shape), d.New(shape)
	}
	d.crew.each(len(shards)*p.Keys, 2*p.cycles(p.pairs/len(shards)), func(own *scratch, i int) {
		s, head := &shards[i/p.Keys], i%p.Keys
		clear(s.sums(s.dk, head).words)
		clear(s.sums(s.dv, head).words)
		for band := s.firstBand; band < s.endBand; band++ {
			l := d.look(own, p, band, head)
			l.attendBack(&t, s)
		}
	})
	d.crew.each(k.Rows, 2*k.Cols, func(_ *scratch, i int) { d.sumShards(row(dk, i), row(dv, i), i, shards, p.Size) })
	for _, s := range shards {
		d.Free(s.dk)
		d.Free(s.dv)
	}
}

func (d *Device) sumShards(dk, dv []float32, key int, shards []shard, size int) {
	clear(dk)
	clear(dv)
	for i := range shards {
		s := &shards[i]
		for head := 0; key >= s.firstKey && key < s.endKey && head*size < len(dk); head++ {
			d.set.Blend(&dk[head*size], &s.sums(s.dk, head).row(key - s.firstKey)[0], size, 1, 1)
			d.set.Blend(&dv[head*size], &s.sums(s.dv, head).row(key - s.firstKey)[0], size, 1, 1)
		}
	}
}

func (l *look) attendBack(t *backward, s *shard) {
	queries, dy, dq := l.gather(queryBuffer, t.q, l.scale()), l.gather(outputGradientBuffer, t.dy, 1), l.heads(outputBuffer)
	clear(dq.words)
	statistics := l.floats(statisticBuffer, 2*l.rows())
	means, logSums := statistics[:l.rows()], statistics[l.rows():]
	l.each(func(i int, q query, head int) {
		means[i], logSums[i] = l.set.Dot(&dy.row(i)[0], &row(t.y, q.row)[head*l.size], l.size), row(t.logSums, q.row)[head]
	})
	for _, p := range l.pieces {
		first, rows := l.rowsOf(p)
		weights, dscores := l.scores(scoreBuffer, rows, p.panels()*width), l.scores(scoreGradientBuffer, rows, p.panels()*width)
		l.against(weights, queries, t.keyPanels, p)
		l.against(dscores, dy, t.valuePanels, p)
		for i := range rows {
			end := p.lead() + p.keys.Count
			visible := min(max(p.lead()+l.queries[(first+i)/l.group].visible-p.col, 0), end)
			l.set.ScoresBack(&weights.row(i)[0], &dscores.row(i)[0], roundUp(visible, width), logSums[first+i], means[first+i])
			clear(weights.row(i)[visible:end])
			clear(dscores.row(i)[visible:end])
		}
		l.mix(dq, dscores, t.k, p)
		l.spread(s.sums(s.dk, l.head).from(p.keys.First-s.firstKey, 0), dscores, queries, p)
		l.spread(s.sums(s.dv, l.head).from(p.keys.First-s.firstKey, 0), weights, dy, p)
	}
	scale := l.scale()
	l.each(func(i int, q query, head int) {
		l.set.Scale(&row(t.dq, q.row)[head*l.size], &dq.row(i)[0], l.size, scale)
	})
}

// spread adds to a row of c for each of a piece's keys its weighted sum of b's rows.
func (l *look) spread(c, weights, b matrix, p piece) {
	first, rows := l.rowsOf(p)
	l.multiply(&block{c: c, a: weights.left(p.lead()).transposed(), b: b.from(first, 0), rows: p.keys.Count, panels: c.down / width, depth: rows, add: true})
}
