//go:build cuda

package cuda

import (
	"skillslate/kernels"
	"skillslate/kernels/contract"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/ptx"
)

// hybridFunctions are those of src/hybrid.cu. A fault spoils the GPU for the whole process, so they are loaded and checked
// only for a model that needs them.
type hybridFunctions struct {
	rotatePart, damp, dampBack, convolve, convolveSumsBack, convolveBack driver.Kernel
	units, prepare, scan, scanBack, steps, chunksBack, decaysBack        driver.Kernel

	attention attentionKernels
}

func (d *Device) loadHybrid() *hybridFunctions {
	d.Load(ptx.Hybrid)
	const gatesBytes = chunkRows * 16
	tile := tileBytes(maxDeltaHead)
	stages := 2 * (2*tile + 2*tileBytes(chunkRows) + gatesBytes)
	return &hybridFunctions{
		rotatePart: d.Kernel("rotate_part", 0), damp: d.Kernel("damp", 0), dampBack: d.Kernel("damp_back", 0),
		convolve: d.Kernel("convolve", 0), convolveSumsBack: d.Kernel("convolve_sums_back", 0), convolveBack: d.Kernel("convolve_back", 0),
		units: d.Kernel("delta_units", 0), prepare: d.Kernel("delta_prepare", 2*tile), steps: d.Kernel("delta_steps", 0),
		scan: d.Kernel("delta_scan", stages), scanBack: d.Kernel("delta_scan_back", stages),
		chunksBack: d.Kernel("delta_chunks_back", 2*tile+gatesBytes), decaysBack: d.Kernel("delta_decays_back", 0),
		attention: d.findWideAttention(),
	}
}

func (d *Device) checkHybrid() error {
	d.hybrid()
	return d.selfCheck(contract.CompareHybrid)
}

// Damp implements [kernels.Device].
func (d *Device) Damp(y, gate, x kernels.Tensor) {
	require(alike(y, gate, x), "Damp")
	d.launch(d.hybrid().damp, threads(eights(size(y))), d.out(y), d.in(gate), d.in(x), uint64(size(y)))
}

// DampBack implements [kernels.Device].
func (d *Device) DampBack(gate, dy, x kernels.Tensor) {
	require(alike(dy, gate, x), "DampBack")
	d.launch(d.hybrid().dampBack, threads(eights(size(dy))), d.out(gate), d.out(dy), d.in(x), uint64(size(dy)))
}
