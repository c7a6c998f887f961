//go:build cuda

package cuda

import (
	"skillslate/kernels"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/plan"
)

// rotation lays a tensor out among so many threads, each of which takes a part of some heads together.
func (d *Device) rotation(x, angles kernels.Tensor, together int) (layout uint64, count int) {
	require(x.Type == kernels.BFloat16 && x.Rows == angles.Rows && x.Cols%angles.Cols == 0 && angles.Cols <= d.Traits().MaxHead, "Rotate")
	heads, half := x.Cols/angles.Cols, angles.Cols/2
	lanes := plan.Steady(eights(half))
	return uint64(heads | half<<16 | lanes<<32), x.Rows * ceilDiv(heads, together) * lanes
}

// Rotate implements [kernels.Device].
func (d *Device) Rotate(y, x, weight, angles kernels.Tensor, epsilon float32) {
	require(alike(y, x), "Rotate")
	layout, count := d.rotation(x, angles, 4)
	d.launch(d.functions.rotate, threads(count), d.out(y), d.in(x), d.in(weight), d.in(angles), uint64(x.Rows), layout, float(epsilon))
}

// RotateBack implements [kernels.Device].
func (d *Device) RotateBack(dy, dweight, x, weight, angles kernels.Tensor, epsilon float32) {
	require(!weight.Exists() || alike(dy, x), "RotateBack")
	layout, count := d.rotation(dy, angles, 2)
	d.sumInto(dweight, blocks(ceilDiv(count, 128), 128), 3, func(grid driver.Grid, parts uint64) {
		d.launch(d.functions.rotateBack, grid, d.out(dy), parts, d.in(x), d.in(weight), d.in(angles), uint64(dy.Rows), layout, float(epsilon), uint64(count))
	})
}
