package model

import (
	"slices"

	"skillslate/kernels"
)

// A linear is a projection, with perhaps a bias, and perhaps the two matrices of LoRA.
type linear struct{ weight, bias, down, up *Param }

// project returns l applied to x.
func (m *Model) project(a *arena, l linear, x kernels.Tensor) kernels.Tensor {
	y := a.operand(x.Rows, l.weight.Value.Rows)
	m.projectInto(y, l, x, false)
	return y
}

func (m *Model) projectInto(y kernels.Tensor, l linear, x kernels.Tensor, add bool) {
	scratch := m.arena()
	defer scratch.free()
	m.Device.Linear(y, x, l.weight.Value, add)
	if l.bias != nil {
		m.Device.Add(y, scratch.gather(l.bias.Value, scratch.index(make([]int32, y.Rows))), 1, 1)
	}
	if l.down != nil {
		m.Device.Linear(y, m.lowRank(scratch, l, x), l.up.Value, true)
	}
}

func (m *Model) lowRank(a *arena, l linear, x kernels.Tensor) kernels.Tensor {
	low := a.operand(x.Rows, l.down.Value.Rows)
	m.Device.Linear(low, x, l.down.Value, false)
	m.Device.Add(low, low, 0, m.adapter.scale())
	return low
}

// projectBack gives the gradient of x, and adds to those of l's parameters.
func (m *Model) projectBack(dx kernels.Tensor, l linear, dy, x kernels.Tensor, add bool) {
	scratch := m.arena()
	defer scratch.free()
	m.weightBack(dx, l.weight, dy, x, add)
	if l.bias != nil && l.bias.Grad.Exists() {
		m.Device.Scatter(l.bias.Grad, dy, scratch.index(make([]int32, dy.Rows)), true)
	}
	if l.down != nil {
		low := m.lowRank(scratch, l, x)
		dlow := scratch.like(low)
		m.weightBack(dlow, l.up, dy, low, false)
		m.Device.Add(dlow, dlow, 0, m.adapter.scale())
		m.weightBack(dx, l.down, dlow, x, true)
	}
}

func (m *Model) weightBack(dx kernels.Tensor, w *Param, dy, x kernels.Tensor, add bool) {
	if m.Device.LinearBack(dx, dy, w.Value, add); w.Grad.Exists() {
		m.Device.LinearGradient(w.Grad, dy, x)
	}
}

// normalise is RMSNorm over each stretch of x that is as long as the weight: a whole row, or one head.
func (m *Model) normalise(a *arena, weight *Param, x kernels.Tensor) kernels.Tensor {
	y, size := a.operand(x.Rows, x.Cols), weight.Value.Cols
	m.Device.Norm(y.WithCols(size), x.WithCols(size), m.scaleOf(a, weight), m.Epsilon)
	return y
}

func (m *Model) normaliseBack(dx kernels.Tensor, weight *Param, dy, x kernels.Tensor, add bool) {
	size, scratch := weight.Value.Cols, m.arena()
	defer scratch.free()
	m.Device.NormBack(dx.WithCols(size), weight.Grad, dy.WithCols(size), x.WithCols(size), m.scaleOf(scratch, weight), m.Epsilon, add)
}

// scaleOf returns what a norm multiplies by. Adding the 1 at loading instead would round small weights and their updates away.
func (m *Model) scaleOf(a *arena, weight *Param) kernels.Tensor {
	if !weight.centred {
		return weight.Value
	}
	size := weight.Value.Cols
	if !m.ones[size].Exists() {
		m.ones[size] = m.Device.New(weight.Value.Shape)
		m.Device.Write(m.ones[size], 0, slices.Repeat([]float32{1}, size))
	}
	scale := a.clone(weight.Value)
	m.Device.Add(scale, m.ones[size], 1, 1)
	return scale
}
