//go:build cuda

package cuda

import (
	"cmp"
	"slices"

	"skillslate/kernels"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/heap"
	"skillslate/kernels/cuda/plan"
)

// An index is row numbers, and the lists that are made of them when they are first needed.
type index struct {
	rows []int32

	sources heap.Block
	targets heap.Block // the same, with -1 for a row that a later one overwrites

	order, groups          heap.Block // the places of the rows, sorted by row, and the stretches of that which share one
	groupCount, groupWidth int
}

func (x *index) blocks() []heap.Block { return []heap.Block{x.sources, x.targets, x.order, x.groups} }

// Index implements [kernels.Device].
func (*Device) Index(rows []int32) kernels.Tensor {
	return kernels.Tensor{Shape: kernels.Shape{Rows: len(rows), Cols: 1}, Data: &index{rows: slices.Clone(rows)}}
}

func indexInto(table, t kernels.Tensor) *index {
	x := t.Data.(*index)
	require(slices.Min(x.rows) >= 0 && int(slices.Max(x.rows)) < table.Rows, "an index and its table")
	return x
}

// Gather implements [kernels.Device].
func (d *Device) Gather(out, table, rows kernels.Tensor) {
	require(out.Rows == rows.Rows && out.Cols == table.Cols, "Gather")
	x := indexInto(table, rows)
	if x.sources.Address == 0 {
		x.sources = upload(d, x.rows)
	}
	d.launch(d.functions.moveRows, threads(out.Rows*eights(out.Cols)), d.out(out), 0, d.in(table), d.address(x.sources), uint64(out.Rows), uint64(out.Cols))
}

// Scatter implements [kernels.Device].
func (d *Device) Scatter(table, from, rows kernels.Tensor, add bool) {
	require(from.Rows == rows.Rows && from.Cols == table.Cols, "Scatter")
	x := indexInto(table, rows)
	if add {
		if x.groups.Address == 0 {
			d.group(x)
		}
		d.addRows(table, from, d.address(x.groups), d.address(x.order), x.groupCount, x.groupWidth)
		return
	}
	if x.targets.Address == 0 {
		x.targets = upload(d, lastOfEach(x.rows))
	}
	d.launch(d.functions.moveRows, threads(from.Rows*eights(from.Cols)), d.out(table), d.address(x.targets), d.in(from), 0, uint64(from.Rows), uint64(from.Cols))
}

func lastOfEach(rows []int32) []int32 {
	targets, seen := slices.Clone(rows), make(map[int32]bool, len(rows))
	for i, row := range slices.Backward(rows) {
		if seen[row] {
			targets[i] = -1
		}
		seen[row] = true
	}
	return targets
}

func (d *Device) group(x *index) {
	order := make([]int32, len(x.rows))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(x.rows[a], x.rows[b]), cmp.Compare(a, b)) })
	var groups []struct{ row, first, count int32 }
	for i, place := range order {
		if i == 0 || x.rows[place] != groups[len(groups)-1].row {
			groups = append(groups, struct{ row, first, count int32 }{x.rows[place], int32(i), 0})
		}
		groups[len(groups)-1].count++
	}
	x.order, x.groups, x.groupCount, x.groupWidth = upload(d, order), upload(d, groups), len(groups), len(order)/len(groups)
}

// addRows gives a block fewer columns as its group has more rows, of which there are about width.
func (d *Device) addRows(table, x kernels.Tensor, groups, order uint64, count, width int) {
	lanes := max(usualThreads/plan.Steady(width), 2)
	grid := driver.Grid{X: count, Y: kernels.CeilDiv(eights(x.Cols), lanes), Threads: usualThreads}
	d.launch(d.functions.addRows, grid, d.out(table), d.in(x), groups, order, uint64(x.Rows), uint64(x.Cols), uint64(lanes))
}

// normGrid gives each row so many lanes.
func normGrid(x kernels.Tensor) (grid driver.Grid, lanes int) {
	if lanes = plan.Steady(eights(x.Cols)); lanes > 32 {
		lanes = kernels.CeilDiv(eights(x.Cols), 32) * 32
	}
	together := max(usualThreads/lanes, 1)
	return blocks(kernels.CeilDiv(x.Rows, together), together*lanes), lanes
}

// Norm implements [kernels.Device].
func (d *Device) Norm(y, x, weight kernels.Tensor, epsilon float32) {
	require(alike(y, x) && weight.Cols == x.Cols, "Norm")
	grid, lanes := normGrid(x)
	d.launch(d.functions.norm, grid, d.out(y), d.in(x), d.in(weight), uint64(x.Rows), uint64(x.Cols), uint64(lanes), float(epsilon))
}

// NormBack implements [kernels.Device].
func (d *Device) NormBack(dx, dweight, dy, x, weight kernels.Tensor, epsilon float32, add bool) {
	require(alike(dx, dy, x) && weight.Cols == x.Cols, "NormBack")
	grid, lanes := normGrid(x)
	if dweight.Exists() {
		grid.X = min(grid.X, d.Processors*(maxThreads/grid.Threads))
	}
	parts := d.partsOf(dweight, grid.X)
	d.launch(d.functions.normBack, grid, d.out(dx), d.out(parts), d.in(dy), d.in(x), d.in(weight), uint64(x.Rows), uint64(x.Cols), uint64(lanes), float(epsilon), flag(add))
	d.addParts(dweight, parts)
}

// partsOf makes room for so many blocks to each write their part of a gradient, if that exists.
func (d *Device) partsOf(gradient kernels.Tensor, count int) kernels.Tensor {
	if !gradient.Exists() {
		return kernels.Tensor{}
	}
	return d.New(kernels.Shape{Rows: count, Cols: size(gradient)})
}

// addParts adds them to it, and frees them.
func (d *Device) addParts(gradient, parts kernels.Tensor) {
	if gradient.Exists() {
		d.addRows(gradient, parts, 0, 0, 1, parts.Rows)
		d.Free(parts)
	}
}

// Rotate implements [kernels.Device].
func (d *Device) Rotate(x, angles kernels.Tensor, headSize int, back bool) {
	require(x.Rows == angles.Rows && x.Cols%headSize == 0 && angles.Cols <= headSize, "Rotate")
	heads, half := x.Cols/headSize, angles.Cols/2
	kernel, arguments := d.functions.rotate, []uint64{d.out(x), d.in(angles), uint64(x.Rows), uint64(heads), uint64(half), float(1 - 2*float32(flag(back)))}
	if angles.Cols < headSize {
		kernel, arguments = d.hybrid().rotatePart, append(arguments, uint64(headSize))
	}
	d.launch(kernel, threads(x.Rows*heads*eights(half)), arguments...)
}
