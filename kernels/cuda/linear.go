//go:build cuda

package cuda

import (
	"skillslate/kernels"
	"skillslate/kernels/cuda/driver"
)

// Linear implements [kernels.Device].
func (d *Device) Linear(y, x, w kernels.Tensor, add bool) {
	require(y.Rows == x.Rows && y.Cols == w.Rows && x.Cols == w.Cols, "Linear")
	d.multiply(y, x, w, driver.Product{Depth: int32(x.Cols), TransposedB: true, Add: add})
}

// LinearBack implements [kernels.Device].
func (d *Device) LinearBack(dx, dy, w kernels.Tensor, add bool) {
	require(dx.Rows == dy.Rows && dy.Cols == w.Rows && dx.Cols == w.Cols, "LinearBack")
	d.multiply(dx, dy, w, driver.Product{Depth: int32(dy.Cols), Add: add})
}

// LinearGradient implements [kernels.Device].
func (d *Device) LinearGradient(dw, dy, x kernels.Tensor) {
	require(dy.Rows == x.Rows && dw.Rows == dy.Cols && dw.Cols == x.Cols, "LinearGradient")
	d.multiply(dw, dy, x, driver.Product{Depth: int32(x.Rows), TransposedA: true, Add: true})
}

func (d *Device) multiply(c, a, b kernels.Tensor, p driver.Product) {
	p.C, p.A, p.B = raw(d.out(c)), raw(d.in(d.rounded(a))), raw(d.in(d.rounded(b)))
	p.Rows, p.Cols, p.NarrowC = int32(c.Rows), int32(c.Cols), c.Type == kernels.BFloat16
	if p.C != missing && p.A != missing && p.B != missing {
		d.Multiply(p)
	}
}

// rounded returns a tensor in bfloat16. A Float32 one keeps that copy until it changes or ends.
func (d *Device) rounded(t kernels.Tensor) kernels.Tensor {
	if t.Type == kernels.BFloat16 {
		return t
	}
	b := t.Data.(*buffer)
	if !b.rounded.Exists() || b.rounded.Data.(*buffer).Address == 0 {
		b.rounded, b.current = d.New(kernels.Shape{Rows: t.Rows, Cols: t.Cols, Type: kernels.BFloat16}), false
	}
	if !b.current {
		d.add(d.out(b.rounded), d.in(t), size(t), 0, 1)
		b.current = b.Address != 0
	}
	return b.rounded
}
