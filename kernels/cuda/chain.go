//go:build cuda

package cuda

import (
	"slices"

	"skillslate/kernels"
	"skillslate/kernels/cuda/heap"
	"skillslate/kernels/cuda/plan"
)

// A chain is segments, and the plans that are made of them when they are first needed.
type chain struct {
	kernels.DeltaHeads
	segments []kernels.Segment
	rows     int

	convolutions map[bool]*convolution // by whether the segments are a tree
	recurrences  map[bool]*recurrence
	lists        []heap.Block
}

func (c *chain) blocks() []heap.Block { return c.lists }

// Chain implements [kernels.Device].
func (d *Device) Chain(heads kernels.DeltaHeads, segments []kernels.Segment) kernels.Tensor {
	require(d.Traits().CheckDelta(heads, plan.MaxTaps) == nil, "Chain")
	c := &chain{DeltaHeads: heads, segments: slices.Clone(segments), convolutions: map[bool]*convolution{}, recurrences: map[bool]*recurrence{}}
	for _, s := range segments {
		require(s.Rows.First == c.rows && s.Rows.Count > 0, "Chain")
		c.rows += s.Rows.Count
	}
	return kernels.Tensor{Data: c}
}

// keep uploads a list for as long as the chain lasts.
func keep[T any](d *Device, c *chain, list []T) heap.Block {
	c.lists = append(c.lists, upload(d, list))
	return c.lists[len(c.lists)-1]
}

// within says if states, unless there are none, have rows of a length and all the slots that the segments name.
func (c *chain) within(states kernels.Tensor, cols int) bool {
	outside := func(s kernels.Segment) bool { return s.To < 0 || max(s.From, s.To) >= states.Rows }
	return !states.Exists() || is(states, states.Rows, cols, kernels.Float32) && !slices.ContainsFunc(c.segments, outside)
}

func is(t kernels.Tensor, rows, cols int, of kernels.Type) bool {
	return t.Rows == rows && t.Cols == cols && t.Type == of
}
