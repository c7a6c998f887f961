package model

import "skillslate/kernels"

// An arena makes tensors that end together.
type arena struct {
	device  kernels.Device
	tensors []kernels.Tensor
}

func (m *Model) arena() *arena { return &arena{device: m.Device} }

func (a *arena) own(t kernels.Tensor) kernels.Tensor {
	a.tensors = append(a.tensors, t)
	return t
}

func (a *arena) matrix(rows, cols int, kind kernels.Type) kernels.Tensor {
	return a.own(a.device.New(kernels.Shape{Rows: rows, Cols: cols, Type: kind}))
}

// operand makes a matrix that is on its way to a product.
func (a *arena) operand(rows, cols int) kernels.Tensor {
	return a.matrix(rows, cols, a.device.Traits().Operands)
}

func (a *arena) like(t kernels.Tensor) kernels.Tensor { return a.matrix(t.Rows, t.Cols, t.Type) }

func (a *arena) zeros(rows, cols int, kind kernels.Type) kernels.Tensor {
	t := a.matrix(rows, cols, kind)
	a.device.Zero(t)
	return t
}

// clone copies a matrix into Float32.
func (a *arena) clone(t kernels.Tensor) kernels.Tensor {
	out := a.matrix(t.Rows, t.Cols, kernels.Float32)
	a.device.Add(out, t, 0, 1)
	return out
}

func (a *arena) index(rows []int32) kernels.Tensor { return a.own(a.device.Index(rows)) }

func (a *arena) gather(table, index kernels.Tensor) kernels.Tensor {
	out := a.matrix(index.Rows, table.Cols, table.Type)
	a.device.Gather(out, table, index)
	return out
}

func (a *arena) free() {
	for _, t := range a.tensors {
		a.device.Free(t)
	}
	a.tensors = nil
}
