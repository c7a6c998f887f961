//go:build cuda

package cuda

import (
	"skillslate/kernels"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/heap"
	"skillslate/kernels/cuda/plan"
)

// A convolution is a [plan.Convolution] on the device.
type convolution struct {
	count                int
	stretches, followers heap.Block
}

func (d *Device) convolution(c *chain, tree bool) *convolution {
	if c.convolutions[tree] == nil {
		p := plan.Convolve(c.segments, tree)
		c.convolutions[tree] = &convolution{len(p.Stretches), keep(d, c, p.Stretches), keep(d, c, p.Followers)}
	}
	return c.convolutions[tree]
}

func (w *convolution) grid(x kernels.Tensor) driver.Grid {
	return driver.Grid{X: w.count, Y: kernels.CeilDiv(eights(x.Cols), 128), Threads: 128}
}

func (c *chain) convolves(x, weight kernels.Tensor) bool {
	return x.Rows == c.rows && x.Cols%8 == 0 && is(weight, x.Cols, weight.Cols, kernels.Float32) && weight.Cols >= 2 && weight.Cols <= plan.MaxTaps
}

// Convolve implements [kernels.Device].
func (d *Device) Convolve(y, x, weight, states, segments kernels.Tensor) {
	c := segments.Data.(*chain)
	require(alike(y, x) && c.convolves(x, weight) && c.within(states, (weight.Cols-1)*x.Cols), "Convolve")
	w := d.convolution(c, !states.Exists())
	d.launch(d.hybrid().convolve, w.grid(x), d.out(y), d.out(states), d.in(x), d.in(weight), d.address(w.stretches), uint64(x.Cols), uint64(weight.Cols))
}

// ConvolveBack implements [kernels.Device].
func (d *Device) ConvolveBack(dx, dweight, dy, x, weight, segments kernels.Tensor) {
	c := segments.Data.(*chain)
	require(alike(dx, dy, x) && c.convolves(x, weight) && (!dweight.Exists() || alike(dweight, weight)), "ConvolveBack")
	w, cols, taps := d.convolution(c, true), uint64(x.Cols), uint64(weight.Cols)
	parts := d.partsOf(dweight, w.count)
	d.launch(d.hybrid().convolveSumsBack, w.grid(x), d.out(dy), d.out(parts), d.in(x), d.in(weight), d.address(w.stretches), cols, taps)
	d.launch(d.hybrid().convolveBack, w.grid(x), d.out(dx), d.in(dy), d.in(weight), d.address(w.stretches), d.address(w.followers), cols, taps)
	d.addParts(dweight, parts)
}
