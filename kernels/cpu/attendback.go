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
type backward struct {
	forward
	dq, dy, k, valuePanels matrix
}

// AttendBack implements [kernels.Device].
func (d *Device) AttendBack(dq, dk, dv, dy, y, logSums, q, k, v, planned kernels.Tensor) {
	p := planned.Data.(*plan)
	require(p.fits(y, logSums, q, k, v) && logSums.Exists() && k.Use == kernels.Plain && alike(q, dq, dy) && alike(k, v, dk, dv), "AttendBack")
	keyPanels, valuePanels := d.inPanels(k), d.inPanels(v)
	defer d.Free(keyPanels)
	defer d.Free(valuePanels)
	t := &backward{
		forward{y: rowsOf(y), logSums: rowsOf(logSums), q: rowsOf(q), keyPanels: panelsOf(keyPanels)},
		rowsOf(dq), rowsOf(dy), rowsOf(k), panelsOf(valuePanels),
	}
	shards := p.shards()
	for i, s := range shards {
		shape := kernels.Shape{Rows: p.Keys * (s.endKey - s.firstKey), Cols: roundUp(p.Size, width)}
		shards[i].dk, shards[i].dv = d.New(shape), d.New(shape)
	}
	d.crew.each(len(shards)*p.Keys, 2*p.cycles(p.pairs/len(shards)), func(own *scratch, i int) {
		s, head := &shards[i/p.Keys], i%p.Keys
		sums := &keyGradients{s.sums(s.dk, head), s.sums(s.dv, head), s.firstKey}
		clear(sums.dk.words)
		clear(sums.dv.words)
		for band := s.firstBand; band < s.endBand; band++ {
			l := d.look(own, p, band, head)
			l.attendBack(t, sums)
		}
	})
	d.crew.split(k.Rows, 2*k.Cols, func(_ *scratch, from, to int) {
		clear(values(dk)[from*k.Cols : to*k.Cols])
		clear(values(dv)[from*k.Cols : to*k.Cols])
		for i := range len(shards) * p.Keys {
			s, head := &shards[i/p.Keys], i%p.Keys
			allK, allV, ownK, ownV := rowsOf(dk), rowsOf(dv), s.sums(s.dk, head), s.sums(s.dv, head)
			for key := max(from, s.firstKey); key < min(to, s.endKey); key++ {
				d.set.Blend(allK.at(key, head*p.Size), ownK.at(key-s.firstKey, 0), p.Size, 1, 1)
				d.set.Blend(allV.at(key, head*p.Size), ownV.at(key-s.firstKey, 0), p.Size, 1, 1)
			}
		}
	})
	for _, s := range shards {
		d.Free(s.dk)
		d.Free(s.dv)
	}
}

// keyGradients are a shard's sums for one head.
type keyGradients struct {
	dk, dv   matrix
	firstKey int
}

func (l *look) attendBack(t *backward, sums *keyGradients) {
	scale := l.scale()
	queries, dy, dq := l.gather(queryBuffer, t.q, scale), l.gather(outputGradientBuffer, t.dy, 1), l.heads(outputBuffer)
	clear(dq.words)
	statistics := l.floats(statisticBuffer, 2*l.rows())
	means, logSums := statistics[:l.rows()], statistics[l.rows():]
	l.each(func(i, row, head int) {
		means[i], logSums[i] = l.set.Dot(dy.at(i, 0), t.y.at(row, head*l.size), l.size), *t.logSums.at(row, head)
	})
	ahead := [...][]float32{l.upcoming(&t.q), l.upcoming(&t.dy), l.upcoming(&t.y)}
	for i := range l.pieces {
		p := &l.pieces[i]
		_, rows := l.rowsOf(p)
		weights, dscores := l.scores(scoreBuffer, rows, p.panels()*width), l.scores(scoreGradientBuffer, rows, p.panels()*width)
		l.against(&weights, &queries, &t.keyPanels, p, ahead[0])
		l.against(&dscores, &dy, &t.valuePanels, p, ahead[1])
		l.scoresBack(&weights, &dscores, p, logSums, means)
		l.mix(&dq, &dscores, &t.k, p, ahead[2])
		l.spread(sums.dk.from(p.keys.First-sums.firstKey, 0), &dscores, &queries, p)
		l.spread(sums.dv.from(p.keys.First-sums.firstKey, 0), &weights, &dy, p)
		clear(ahead[:])
	}
	l.each(func(i, row, head int) { l.set.Scale(t.dq.at(row, head*l.size), dq.at(i, 0), l.size, scale) })
}

// scoresBack turns a piece's scores into weights, and the weights' gradients into the scores'. Both are 0 for later tokens.
func (l *look) scoresBack(weights, dscores *matrix, p *piece, logSums, means []float32) {
	first, rows := l.rowsOf(p)
	end := p.lead() + p.keys.Count
	for i := range rows {
		visible := min(max(p.lead()+l.queries[(first+i)/l.group].visible-p.col, 0), end)
		l.set.ScoresBack(weights.at(i, 0), dscores.at(i, 0), roundUp(visible, width), logSums[first+i], means[first+i])
		if visible < end {
			clear(weights.row(i)[visible:end])
			clear(dscores.row(i)[visible:end])
		}
	}
}

// spread adds to a row of c for each of a piece's keys its weighted sum of b's rows.
func (l *look) spread(c matrix, weights, b *matrix, p *piece) {
	first, rows := l.rowsOf(p)
	l.multiply(&block{c: c, a: weights.transposed(p.lead()), b: b.from(first, 0), rows: p.keys.Count, panels: c.down / width, depth: rows, add: true})
}
