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

func (a *arena) matrix(rows, cols int) kernels.Tensor {
	return a.own(a.device.New(kernels.Shape{Rows: rows, Cols: cols}))
}

func (a *arena) like(t kernels.Tensor) kernels.Tensor { return a.matrix(t.Rows, t.Cols) }

func (a *arena) zeros(rows, cols int) kernels.Tensor {
	t := a.matrix(rows, cols)
	a.device.Zero(t)
	return t
}

func (a *arena) clone(t kernels.Tensor) kernels.Tensor {
	out := a.like(t)
	a.device.Add(out, t, 0, 1)
	return out
}

func (a *arena) index(rows []int32) kernels.Tensor { return a.own(a.device.Index(rows)) }

func (a *arena) gather(table, index kernels.Tensor) kernels.Tensor {
	out := a.matrix(index.Rows, table.Cols)
	a.device.Gather(out, table, index)
	return out
}

func (a *arena) free() {
	for _, t := range a.tensors {
		a.device.Free(t)
	}
	a.tensors = nil
}
