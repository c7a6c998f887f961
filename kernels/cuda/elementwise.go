//go:build cuda

package cuda

import (
	"slices"

	"skillslate/kernels"
)

func (d *Device) add(y, x uint64, count int, keep, scale float32) {
	d.launch(d.functions.add, threads(eights(count)), y, x, uint64(count), float(keep), float(scale))
}

// Zero implements [kernels.Device].
func (d *Device) Zero(t kernels.Tensor) { d.add(d.out(t), 0, size(t), 0, 0) }

// Add implements [kernels.Device].
func (d *Device) Add(y, x kernels.Tensor, keep, scale float32) {
	require(alike(y, x), "Add")
	d.add(d.out(y), d.in(x), size(y), keep, scale)
}

// Gate implements [kernels.Device].
func (d *Device) Gate(y, gate, up kernels.Tensor) {
	require(alike(y, gate, up), "Gate")
	d.launch(d.functions.gate, threads(eights(size(y))), d.out(y), d.in(gate), d.in(up), uint64(size(y)))
}

// GateBack implements [kernels.Device].
func (d *Device) GateBack(gate, up, dy kernels.Tensor) {
	require(alike(dy, gate, up), "GateBack")
	d.launch(d.functions.gateBack, threads(eights(size(dy))), d.out(gate), d.out(up), d.in(dy), uint64(size(dy)))
}

// SumSquares implements [kernels.Device].
func (d *Device) SumSquares(tensors []kernels.Tensor) (sum float64, _ error) {
	const mostParts, mostTensors = 512, 4096
	partsOf := func(t kernels.Tensor) int { return min(kernels.CeilDiv(size(t), 32*usualThreads), mostParts) }
	for some := range slices.Chunk(tensors, mostTensors) {
		count := 0
		for _, t := range some {
			count += partsOf(t)
		}
		parts := make([]float64, count)
		err := download(d, parts, func(address uint64) {
			for _, t := range some {
				d.launch(d.functions.sumSquares, blocks(partsOf(t), usualThreads), address, d.in(t), uint64(size(t)))
				address += 8 * uint64(partsOf(t))
			}
		})
		if err != nil {
			return 0, err
		}
		for _, part := range parts {
			sum += part
		}
	}
	return sum, nil
}

// AdamW implements [kernels.Device]. It brings the weights' rounded copy up to date as it goes.
func (d *Device) AdamW(w, gradient, mean, variance kernels.Tensor, u kernels.Update) {
	require(alike(w, gradient, mean, variance), "AdamW")
	first, second := u.Corrections()
	d.launch(d.functions.adamW, threads(eights(size(w))), d.in(w), d.in(w.Data.(*buffer).rounded), d.out(gradient), d.out(mean), d.out(variance),
		uint64(size(w)), float(u.Rate), float(u.Beta1), float(u.Beta2), float(u.Epsilon), float(u.Decay), float(u.GradientScale), float(first), float(second))
}
