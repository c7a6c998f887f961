package cpu

import (
	"slices"

	"skillslate/kernels"
)

// A chain is segments, and what is looked up of them.
type chain struct {
	kernels.DeltaHeads
	segments []kernels.Segment
	owners   []int // the segment of each row
}

// Chain implements [kernels.Device].
func (*Device) Chain(heads kernels.DeltaHeads, segments []kernels.Segment) kernels.Tensor {
	c := &chain{DeltaHeads: heads, segments: slices.Clone(segments)}
	for i, s := range segments {
		require(s.Rows.First == len(c.owners) && s.Rows.Count > 0, "Chain")
		c.owners = append(c.owners, slices.Repeat([]int{i}, s.Rows.Count)...)
	}
	return kernels.Tensor{Data: c}
}

// fits reports whether the segments have so many rows, and name only states of a size or, without those, earlier segments.
func (c *chain) fits(rows int, states kernels.Tensor, size int) bool {
	for i, s := range c.segments {
		if s.From < kernels.Fresh || !states.Exists() && s.From >= i || states.Exists() && (s.To < 0 || max(s.From, s.To) >= states.Rows) {
			return false
		}
	}
	return rows == len(c.owners) && (!states.Exists() || states.Shape == kernels.Shape{Rows: states.Rows, Cols: size, Use: kernels.States})
}

// earlier returns the row of x that is some tokens before row i, or nil if the sequence starts later.
func (c *chain) earlier(x, states kernels.Tensor, i, tokens int) []float32 {
	for s := c.segments[c.owners[i]]; i-tokens < s.Rows.First; {
		beyond := tokens - (i - s.Rows.First)
		if s.From == kernels.Fresh {
			return nil
		} else if states.Exists() {
			return row(states, s.From)[states.Cols-beyond*x.Cols:][:x.Cols]
		}
		s = c.segments[s.From]
		i, tokens = s.Rows.First+s.Rows.Count-1, beyond-1
	}
	return row(x, i-tokens)
}

// A convolution has its weight transposed, so that row j is for the input of j tokens earlier.
type convolution struct {
	*Device
	*chain
	x, taps, states kernels.Tensor
}

func (d *Device) convolution(x, weight, states, segments kernels.Tensor) convolution {
	c := convolution{d, segments.Data.(*chain), x, d.New(kernels.Shape{Rows: weight.Cols, Cols: weight.Rows}), states}
	require(plain(x, x.Rows, x.Cols) && plain(weight, x.Cols, weight.Cols) && c.fits(x.Rows, states, (weight.Cols-1)*x.Cols), "Convolve")
	from := values(weight)
	for j := range weight.Cols {
		to := row(c.taps, j)
		for channel := range to {
			to[channel] = from[(channel+1)*weight.Cols-1-j]
		}
	}
	return c
}

// sum gives row i before its activation, from a column on.
func (c convolution) sum(sums []float32, i, first int) {
	clear(sums)
	for j := range c.taps.Rows {
		if in := c.earlier(c.x, c.states, i, j); in != nil {
			c.set.AddProduct(&sums[0], &in[first], &row(c.taps, j)[first], len(sums), 1)
		}
	}
}

// Convolve implements [kernels.Device].
func (d *Device) Convolve(y, x, weight, states, segments kernels.Tensor) {
	require(alike(x, y), "Convolve")
	c := d.convolution(x, weight, states, segments)
	defer d.Free(c.taps)
	d.crew.each(x.Rows, 2*x.Cols, func(_ *scratch, i int) {
		out := row(y, i)
		c.sum(out, i, 0)
		d.set.Damp(&out[0], &out[0], &out[0], len(out))
	})
	if states.Exists() {
		d.crew.each(len(c.segments), states.Cols/2, func(_ *scratch, i int) { c.remember(c.segments[i]) })
	}
}

// remember goes from the oldest input on, so that a state can be shifted in place.
func (c convolution) remember(s kernels.Segment) {
	tokens := c.taps.Rows - 1
	for to := range slices.Chunk(row(c.states, s.To), c.x.Cols) {
		tokens--
		clear(to[copy(to, c.earlier(c.x, c.states, s.Rows.First+s.Rows.Count-1, tokens)):])
	}
}

// ConvolveBack implements [kernels.Device]. Cores divide the columns, since a row has gradients from several.
func (d *Device) ConvolveBack(dx, dweight, dy, x, weight, segments kernels.Tensor) {
	const strip = 48 * width
	require(alike(x, dx, dy) && (!dweight.Exists() || alike(weight, dweight)), "ConvolveBack")
	c := d.convolution(x, weight, kernels.Tensor{}, segments)
	defer d.Free(c.taps)
	d.crew.each(kernels.CeilDiv(x.Cols, strip), 4*strip*x.Rows, func(s *scratch, i int) { c.back(s, dx, dweight, dy, cut(x.Cols, strip, i)) })
}

func (c convolution) back(s *scratch, dx, dweight, dy kernels.Tensor, cols kernels.Range) {
	first, n, taps := cols.First, cols.Count, c.taps.Rows
	dsums, dtaps, ones := s.floats(0, n), byRows(s.floats(1, taps*n), n), slices.Repeat([]float32{1}, n)
	clear(dtaps.words)
	for i := range dx.Rows {
		c.sum(dsums, i, first)
		c.set.GateBack(&dsums[0], &row(dy, i)[first], &ones[0], n)
		clear(row(dx, i)[first:][:n])
		for j := range taps {
			to := c.earlier(dx, c.states, i, j)
			if to == nil {
				break
			}
			if c.set.AddProduct(&to[first], &dsums[0], &row(c.taps, j)[first], n, 1); dweight.Exists() {
				c.set.AddProduct(dtaps.at(j, 0), &dsums[0], &c.earlier(c.x, c.states, i, j)[first], n, 1)
			}
		}
	}
	for j := 0; dweight.Exists() && j < taps; j++ {
		for channel, sum := range dtaps.row(j) {
			row(dweight, first+channel)[taps-1-j] += sum
		}
	}
}
