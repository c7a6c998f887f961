package cpu

import (
	"math"

	"skillslate/kernels"
	"skillslate/kernels/cpu/simd"
)

// A product's uses of a core's scratch.
const (
	packedBuffer = iota
	widenedBuffer
	edgeBuffer
	leftBuffer
)

// fewRows is up to where a Linear streams its weights once, as they are stored, in blocks of streamWords.
const (
	fewRows     = 96
	streamWords = 8 << 10
)

// limits are the greatest size of a block. The cost of packing b is spread over its rows, a tile's part of a stays in the
// first-level cache, and the words of b stay in the second.
type limits struct{ rows, depth, words int }

var (
	linearLimits   = limits{rows: 1104, depth: 576, words: 56 << 10}
	gradientLimits = limits{rows: 600, depth: 128, words: 48 << 10} // a is packed too
)

// A product is c = a·b, cut into blocks for the cores. Since a sum goes on from block to block of the depth in order, no cut
// changes a result.
type product struct {
	c                 matrix
	rows, cols, depth int
	format            simd.Format
	add               bool
	// These return some rows of a, or some panels of b, for some of the depth.
	a, b func(s *scratch, part, depth kernels.Range) matrix
}

// cut returns the ith of the ranges of a size that make up a total.
func cut(total, size, i int) kernels.Range {
	return kernels.Range{First: i * size, Count: min(size, total-i*size)}
}

// evenly returns the size, a multiple of unit, that cuts a total into as few ranges as limit does.
func evenly(total, limit, unit int) int {
	return roundUp(kernels.CeilDiv(total, kernels.CeilDiv(total, limit)), unit)
}

// blocking returns the size of a block that suits the caches and leaves several for each core.
func (d *Device) blocking(p *product, limit limits, depth int) (rows, panels int) {
	allPanels, unit := kernels.CeilDiv(p.cols, width), d.widestTile(p.format, d.set.TileRows)
	rows = evenly(p.rows, limit.rows, simd.MaxTileRows)
	panels = evenly(allPanels, max(unit, limit.words/(depth*width)), unit)
	for d.crew.helpers > 0 && rows*panels*p.depth > 4*minShare {
		blocks := kernels.CeilDiv(p.rows, rows) * kernels.CeilDiv(allPanels, panels)
		switch {
		case blocks >= 8*d.crew.size() || blocks >= 2*d.crew.size() && blocks%d.crew.size() == 0:
			return rows, panels
		case panels > unit && panels*width > rows:
			panels = roundUp(kernels.CeilDiv(panels, 2), unit)
		case rows > 2*simd.MaxTileRows:
			rows = roundUp(kernels.CeilDiv(rows, 2), simd.MaxTileRows)
		default:
			return rows, panels
		}
	}
	return rows, panels
}

func (d *Device) widestTile(format simd.Format, rows int) int {
	panels := simd.MaxTilePanels
	for d.set.Tiles[format][min(rows, d.set.TileRows)][panels] == nil {
		panels /= 2
	}
	return panels
}

func (d *Device) compute(p *product, limit limits) {
	depthSize := evenly(p.depth, limit.depth, width)
	rowSize, panelSize := d.blocking(p, limit, depthSize)
	allPanels := kernels.CeilDiv(p.cols, width)
	across := kernels.CeilDiv(allPanels, panelSize)
	d.crew.each(kernels.CeilDiv(p.rows, rowSize)*across, rowSize*panelSize*p.depth, func(s *scratch, i int) {
		rows, panels := cut(p.rows, rowSize, i/across), cut(allPanels, panelSize, i%across)
		for k := range kernels.CeilDiv(p.depth, depthSize) {
			depth := cut(p.depth, depthSize, k)
			d.multiplyRagged(s, block{
				c: p.c.from(rows.First, panels.First), a: p.a(s, rows, depth), b: p.b(s, panels, depth),
				rows: rows.Count, depth: depth.Count, format: p.format, add: p.add || k > 0,
			}, cut(p.cols, panelSize*width, i%across).Count)
		}
	})
}

// stream is compute for few rows, where the time goes on reading b. Each block fetches the next one's panels as it works.
func (d *Device) stream(p *product, b matrix) {
	unit := d.widestTile(p.format, p.rows)
	size := roundUp(kernels.CeilDiv(streamWords, b.across), unit)
	d.crew.each(kernels.CeilDiv(p.cols, size*width), max(p.rows, 4)*size*p.depth, func(s *scratch, i int) {
		own := b.from(0, i*size)
		next := own.words[min(size*b.across, len(own.words)):]
		d.multiplyRagged(s, block{
			c: p.c.from(0, i*size), a: p.a(s, kernels.Range{Count: p.rows}, kernels.Range{Count: p.depth}), b: own, rows: p.rows, depth: p.depth, format: p.format, add: p.add,
			ahead: next[:min(size*b.across, len(next))],
		}, cut(p.cols, size*width, i).Count)
	})
}

// panelsOf views a tensor that is stored in panels as its transpose.
func panelsOf(t kernels.Tensor) matrix { return matrix{values(t), width, width * words(t.Shape)} }

func rowsOf(t kernels.Tensor) matrix { return byRows(values(t), t.Cols) }

func inPlace(t kernels.Tensor) func(*scratch, kernels.Range, kernels.Range) matrix {
	a := matrix{values(t), t.Cols, 1}
	return func(_ *scratch, rows, depth kernels.Range) matrix { return a.from(rows.First, depth.First) }
}

func fitProduct(y, x, w kernels.Tensor) bool {
	return w.Use == kernels.Weight && plain(y, x.Rows, w.Rows) && plain(x, y.Rows, w.Cols)
}

// byWeight starts the product c = a·w or a·wᵀ. Its caller frees the tensor, which is a in bfloat16 if the product needs that.
func (d *Device) byWeight(c, a, w kernels.Tensor, add bool) (*product, kernels.Tensor) {
	p := &product{c: rowsOf(c), a: inPlace(a), rows: c.Rows, cols: c.Cols, depth: a.Cols, add: add}
	if w.Type != kernels.BFloat16 || !d.set.BFloat16 {
		return p, kernels.Tensor{}
	}
	pairs := d.New(kernels.Shape{Rows: a.Rows, Cols: roundUp(a.Cols, width) / 2})
	d.crew.each(a.Rows, a.Cols/4, func(_ *scratch, i int) {
		to := row(pairs, i)
		d.set.Narrow(&to[0], &row(a, i)[0], 2*len(to))
		if a.Cols%2 == 1 {
			to[a.Cols/2] = math.Float32frombits(math.Float32bits(to[a.Cols/2]) & 0xffff)
		}
	})
	p.a, p.depth, p.format = inPlace(pairs), kernels.CeilDiv(a.Cols, 2), simd.Pairs
	return p, pairs
}

// Linear implements [kernels.Device].
func (d *Device) Linear(y, x, w kernels.Tensor, add bool) {
	require(fitProduct(y, x, w), "Linear")
	p, pairs := d.byWeight(y, x, w, add)
	defer d.Free(pairs)
	stored, narrow := panelsOf(w), w.Type == kernels.BFloat16 && p.format != simd.Pairs
	if p.rows <= fewRows {
		if narrow {
			p.format = simd.Widened
		}
		d.stream(p, stored)
		return
	}
	p.b = func(s *scratch, panels, depth kernels.Range) matrix {
		if !narrow {
			return stored.from(depth.First, panels.First)
		}
		wide := packed(s, panels.Count, depth.Count)
		for j := range panels.Count {
			d.set.Widen(&wide.from(0, j).words[0], &stored.from(depth.First/2, panels.First+j).words[0], kernels.CeilDiv(depth.Count, 2))
		}
		return wide
	}
	d.compute(p, linearLimits)
}

// packed returns room for some panels, with their depth rounded up to a whole square, and in different sets of the cache.
func packed(s *scratch, panels, depth int) matrix {
	size := (roundUp(depth, width) + 1) * width
	return matrix{s.floats(packedBuffer, panels*size), width, size}
}

// LinearBack implements [kernels.Device].
func (d *Device) LinearBack(dx, dy, w kernels.Tensor, add bool) {
	require(fitProduct(dy, dx, w), "LinearBack")
	p, pairs := d.byWeight(dx, dy, w, add)
	defer d.Free(pairs)
	perPanel := width // steps of depth in one of w's panels
	if p.format == simd.Pairs {
		perPanel /= 2
	}
	p.b = func(s *scratch, panels, depth kernels.Range) matrix {
		b := packed(s, panels.Count, depth.Count)
		cols := kernels.Range{First: panels.First * width, Count: min(panels.Count*width, w.Cols-panels.First*width)}
		for k := 0; k < depth.Count; k += perPanel {
			strip := d.strip(s, w, (depth.First+k)/perPanel, cols, p.format)
			for j := range panels.Count {
				d.transpose(b.from(k, j).words, strip[j*width*perPanel:], perPanel, cut(cols.Count, width, j).Count, perPanel)
			}
		}
		return b
	}
	if p.depth <= longestChain {
		d.compute(p, linearLimits)
	} else {
		d.computeInParts(dx, *p)
	}
}

// longestChain bounds a sum of LinearBack. One chain over a whole vocabulary would round its many small terms away.
const longestChain = 2048

// computeInParts gives c the sum of the products over each stretch of the depth.
func (d *Device) computeInParts(c kernels.Tensor, whole product) {
	part := d.New(c.Shape)
	defer d.Free(part)
	if !whole.add {
		d.Zero(c)
	}
	for i := range kernels.CeilDiv(whole.depth, longestChain) {
		stretch, p := cut(whole.depth, longestChain, i), whole
		within := func(depth kernels.Range) kernels.Range {
			return kernels.Range{First: stretch.First + depth.First, Count: depth.Count}
		}
		p.c, p.depth, p.add = rowsOf(part), stretch.Count, false
		p.a = func(s *scratch, rows, depth kernels.Range) matrix { return whole.a(s, rows, within(depth)) }
		p.b = func(s *scratch, panels, depth kernels.Range) matrix { return whole.b(s, panels, within(depth)) }
		d.compute(&p, linearLimits)
		d.Add(c, part, 1, 1)
	}
}

// strip returns some columns of one of a weight's panels. Each is 16 floats, or 8 pairs of neighbouring rows.
func (d *Device) strip(s *scratch, w kernels.Tensor, panel int, cols kernels.Range, format simd.Format) []float32 {
	stored := panelsOf(w)
	if w.Type == kernels.Float32 {
		return stored.from(cols.First, panel).words
	}
	strip := s.floats(widenedBuffer, roundUp(cols.Count, 2)*width)
	d.set.Widen(&strip[0], &stored.from(cols.First/2, panel).words[0], kernels.CeilDiv(cols.Count, 2))
	if format == simd.Pairs {
		for at := w.Rows - panel*width; w.Rows-panel*width < width && at < len(strip); at += width {
			strip[at] = 0 // the partner of an odd last row
		}
		d.set.Narrow(&strip[0], &strip[0], len(strip))
	}
	return strip
}

// LinearGradient implements [kernels.Device]. It adds xᵀ·dy to the transpose of dw, which is what dw's panels are.
func (d *Device) LinearGradient(dw, dy, x kernels.Tensor) {
	require(fitProduct(dy, x, dw) && dw.Type == kernels.Float32, "LinearGradient")
	p := &product{c: panelsOf(dw), rows: dw.Cols, cols: roundUp(dw.Rows, width), depth: x.Rows, add: true}
	p.a = func(s *scratch, rows, depth kernels.Range) matrix {
		length := roundUp(rows.Count, width) | width // an odd number of cache lines
		a := byRows(s.floats(leftBuffer, depth.Count*length), length)
		d.pack(a, row(x, depth.First)[rows.First:], x.Cols, depth.Count, kernels.CeilDiv(rows.Count, width))
		return a.transposed(0)
	}
	p.b = func(s *scratch, panels, depth kernels.Range) matrix {
		b := packed(s, panels.Count, depth.Count)
		d.pack(b, row(dy, depth.First)[panels.First*width:], dy.Cols, depth.Count, panels.Count)
		return b
	}
	d.compute(p, gradientLimits)
}

func (d *Device) pack(to matrix, from []float32, stride, rows, panels int) {
	d.set.Pack(&to.words[0], &from[0], 4*to.down, 4*to.across, 4*stride, rows, panels)
}
