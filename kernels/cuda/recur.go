//go:build cuda

package cuda

import (
	"slices"

	"skillslate/kernels"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/heap"
	"skillslate/kernels/cuda/plan"
)

// The sizes of src/delta.cuh and src/delta_scan.cuh.
const maxDeltaHead, chunkRows, sliceCols = 128, 64, 32

// A recurrence is a plan on the device.
type recurrence struct {
	plan.Recurrence
	stepped, courses, chunks heap.Block
}

func (d *Device) recurrence(c *chain, tree bool) *recurrence {
	if c.recurrences[tree] == nil {
		lay := plan.Apart
		if tree {
			lay = plan.Tree
		}
		p := lay(c.segments)
		c.recurrences[tree] = &recurrence{p, keep(d, c, p.Stepped), keep(d, c, p.Courses), keep(d, c, p.Chunks)}
	}
	return c.recurrences[tree]
}

func (c *chain) geometry() uint64 {
	return uint64(c.Keys | c.Values<<16 | c.KeySize<<32 | c.ValueSize<<48)
}

// slices is a grid with a block for each slice of each head of so many courses.
func (c *chain) slices(courses, threads int) driver.Grid {
	return blocks(courses*c.Values*kernels.CeilDiv(c.ValueSize, sliceCols), threads)
}

// recurs says if the tensors fit. A gradient may lack its rate and bias, but only both.
func (c *chain) recurs(y kernels.Tensor, in kernels.Delta) bool {
	gates := func(t kernels.Tensor, rows int) bool { return is(t, rows, c.Values, kernels.Float32) }
	return is(y, c.rows, c.Values*c.ValueSize, kernels.BFloat16) && is(in.Mixed, c.rows, c.Channels(), kernels.BFloat16) &&
		gates(in.Step, c.rows) && gates(in.Write, c.rows) && (gates(in.LogRate, 1) && gates(in.Bias, 1) || !in.LogRate.Exists() && !in.Bias.Exists())
}

// A chunked is one call's work in chunks, with the scratch that lasts until it ends.
type chunked struct {
	*Device
	*chain
	*recurrence
	inputs kernels.Delta

	cells                         int // chunks by heads of values
	units, squares, gates, states kernels.Tensor
	scratch                       []kernels.Tensor
}

// inChunks queues the part that needs no state. A tree gets a slot of states for each segment.
func (d *Device) inChunks(c *chain, in kernels.Delta, states kernels.Tensor) *chunked {
	k := &chunked{Device: d, chain: c, recurrence: d.recurrence(c, !states.Exists()), inputs: in, states: states}
	if !states.Exists() {
		k.states = k.borrow(len(c.segments), c.StateSize(), kernels.Float32)
	}
	k.cells = len(k.Chunks) * c.Values
	k.units = k.borrow(c.rows, 2*c.Keys*c.KeySize, kernels.BFloat16)
	k.squares, k.gates = k.borrow(k.cells, 2*chunkRows*chunkRows, kernels.BFloat16), k.borrow(k.cells, 4*chunkRows, kernels.Float32)
	d.launch(d.hybrid().units, threads(c.rows*2*c.Keys*eights(maxDeltaHead)), d.out(k.units), d.in(in.Mixed), uint64(c.rows), c.geometry())
	d.launch(d.hybrid().prepare, blocks(k.cells, 2*chunkRows), raw(d.out(k.squares)), d.out(k.gates), raw(d.in(k.units)),
		d.in(in.Step), d.in(in.Write), d.in(in.LogRate), d.in(in.Bias), d.address(k.chunks), c.geometry())
	return k
}

func (k *chunked) borrow(rows, cols int, of kernels.Type) kernels.Tensor {
	k.scratch = append(k.scratch, k.New(kernels.Shape{Rows: rows, Cols: cols, Type: of}))
	return k.scratch[len(k.scratch)-1]
}

func (k *chunked) end() {
	for _, t := range k.scratch {
		k.Free(t)
	}
}

// scan runs a level of courses, with the arguments that differ between the two scans.
func (k *chunked) scan(kernel driver.Kernel, level kernels.Range, own ...uint64) {
	k.launch(kernel, k.slices(level.Count, 2*sliceCols),
		append(own, raw(k.in(k.units)), raw(k.in(k.squares)), k.in(k.gates), k.address(k.courses), uint64(level.First), k.geometry())...)
}

// forward gives y, or else the other two.
func (k *chunked) forward(y, starts, written kernels.Tensor) {
	for _, level := range k.Levels {
		k.scan(k.hybrid().scan, level, raw(k.out(y)), raw(k.out(starts)), raw(k.out(written)), k.out(k.states), raw(k.in(k.inputs.Mixed)))
	}
}

// Recur implements [kernels.Device].
func (d *Device) Recur(y kernels.Tensor, in kernels.Delta, states, segments kernels.Tensor) {
	c := segments.Data.(*chain)
	require(c.recurs(y, in) && in.LogRate.Exists() && c.within(states, c.StateSize()), "Recur")
	r := d.recurrence(c, !states.Exists())
	d.launch(d.hybrid().steps, c.slices(len(r.Stepped), 4*sliceCols), raw(d.out(y)), d.out(states), d.in(in.Mixed),
		d.in(in.Step), d.in(in.Write), d.in(in.LogRate), d.in(in.Bias), d.address(r.stepped), c.geometry())
	if len(r.Courses) > 0 {
		k := d.inChunks(c, in, states)
		k.forward(y, kernels.Tensor{}, kernels.Tensor{})
		k.end()
	}
}

// RecurBack implements [kernels.Device].
func (d *Device) RecurBack(grad kernels.Delta, dy kernels.Tensor, in kernels.Delta, segments kernels.Tensor) {
	c := segments.Data.(*chain)
	require(c.recurs(dy, in) && in.LogRate.Exists() && c.recurs(dy, grad), "RecurBack")
	k := d.inChunks(c, in, kernels.Tensor{})
	defer k.end()
	starts, dends := k.borrow(len(k.Chunks), c.StateSize(), kernels.BFloat16), k.borrow(len(k.Chunks), c.StateSize(), kernels.BFloat16)
	written, terms := k.borrow(c.rows, dy.Cols, kernels.BFloat16), k.borrow(c.rows, 4*c.Values, kernels.Float32)
	k.forward(kernels.Tensor{}, starts, written)
	for _, level := range slices.Backward(k.Levels) { // the slots have served, and now take gradients
		k.scan(d.hybrid().scanBack, level, raw(d.out(grad.Mixed)), raw(d.out(dends)), d.out(k.states), raw(d.in(dy)))
	}
	d.launch(d.hybrid().chunksBack, driver.Grid{X: len(k.Chunks) * c.Keys, Y: 2, Threads: 2 * chunkRows}, raw(d.out(grad.Mixed)), d.out(grad.Write), d.out(terms),
		raw(d.in(dy)), raw(d.in(in.Mixed)), raw(d.in(k.units)), raw(d.in(written)), raw(d.in(starts)), raw(d.in(dends)), d.in(k.gates), d.address(k.chunks), c.geometry())
	rates, biases := d.partsOf(grad.LogRate, len(k.Chunks)), d.partsOf(grad.Bias, len(k.Chunks))
	d.launch(d.hybrid().decaysBack, blocks(k.cells, chunkRows), d.out(grad.Step), d.out(rates), d.out(biases), d.in(terms), d.in(starts), d.in(dends),
		d.in(k.gates), d.in(in.Step), d.in(in.LogRate), d.in(in.Bias), d.address(k.chunks), c.geometry())
	d.addParts(grad.LogRate, rates)
	d.addParts(grad.Bias, biases)
}
