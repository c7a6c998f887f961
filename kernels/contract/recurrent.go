package contract

import (
	"fmt"
	"slices"

	"skillslate/kernels"
)

// A lineage is segments, each as its length and the one that it goes on from.
type lineage struct {
	heads    kernels.DeltaHeads
	taps     int
	segments [][2]int
}

func deltaHeads(keys, values, keySize, valueSize int) kernels.DeltaHeads {
	return kernels.DeltaHeads{Keys: keys, Values: values, KeySize: keySize, ValueSize: valueSize}
}

const fresh = kernels.Fresh

var lineages = map[Size][]lineage{
	Tiny: {{deltaHeads(1, 1, 3, 2), 2, [][2]int{{2, fresh}, {1, 0}}}},
	Odd: {
		{deltaHeads(1, 1, 1, 1), 2, [][2]int{{1, fresh}}},
		{deltaHeads(2, 4, 8, 24), 4, [][2]int{{2, fresh}, {1, 0}, {1, 1}, {19, 2}, {3, 1}, {5, 0}, {4, fresh}}},
		{deltaHeads(1, 3, 19, 7), 3, [][2]int{{135, fresh}, {1, 0}, {33, 0}}},
		{deltaHeads(1, 2, 128, 128), 4, [][2]int{{66, fresh}, {2, 0}}},
	},
	Large: {
		{deltaHeads(2, 2, 128, 72), 4, [][2]int{{67, fresh}, {20, 0}, {1, 0}}},
		{deltaHeads(5, 5, 32, 48), 4, [][2]int{{128, fresh}, {64, 0}, {1, 1}, {65, 1}, {131, 0}, {2, fresh}}},
	},
}

func recurrentCases(size Size, traits kernels.Traits) (cases []testCase) {
	for _, l := range lineages[size] {
		if traits.CheckDelta(l.heads, l.taps) != nil {
			l.heads.KeySize, l.heads.ValueSize = traits.HeadStep, traits.HeadStep
		}
		cases = append(cases,
			testCase{fmt.Sprintf("lineage %+v", l), func(t *trial) { t.recurTree(l) }},
			testCase{fmt.Sprintf("states %+v", l), func(t *trial) { t.recurStates(l) }})
	}
	for _, shape := range rowShapes[size] {
		s := plain(shape[0], shape[1])
		cases = append(cases, testCase{fmt.Sprintf("shape %+v", s), func(t *trial) { t.damp(t.operand(s)); t.rotate(s, 4) }})
	}
	return cases
}

func (l lineage) list() (segments []kernels.Segment, rows int) {
	for _, s := range l.segments {
		segments, rows = append(segments, kernels.Segment{Rows: kernels.Range{First: rows, Count: s[0]}, From: s[1]}), rows+s[0]
	}
	return segments, rows
}

// delta has heads that forget next to nothing, much, and nearly all at each token. Its values are large, since a query is short.
func (t *trial) delta(h kernels.DeltaHeads, rows int) kernels.Delta {
	return kernels.Delta{
		Mixed: t.filled(t.operand(plain(rows, h.Channels())), 16), Step: t.filled(plain(rows, h.Values), 3), Write: t.filled(plain(rows, h.Values), 4),
		LogRate: t.holding(plain(1, h.Values), slices.Repeat([]float32{-5, -1, 2.5}, h.Values)[:h.Values]), Bias: t.filled(plain(1, h.Values), 1),
	}
}

// recordChunked allows for a chunk's products, each of which rounds the results of others to the device's type, and for sums
// of those over all tokens.
func (t *trial) recordChunked(kernel string, tensors ...kernels.Tensor) {
	for _, tensor := range tensors {
		if t.record(kernel, tensor); t.operands == kernels.BFloat16 {
			t.outputs[len(t.outputs)-1].tolerance = 4 * roundedTolerance
		}
	}
}

func (t *trial) recurTree(l lineage) {
	segments, rows := l.list()
	chain, in := t.own(t.Chain(l.heads, segments)), t.delta(l.heads, rows)
	x, out := t.filled(in.Mixed.Shape, 2), t.spoilt(in.Mixed.Shape)
	weight, dweight := t.filled(plain(x.Cols, l.taps), 1), t.filled(plain(x.Cols, l.taps), 1)
	t.Convolve(out, x, weight, kernels.Tensor{}, chain)
	t.record("Convolve", out)
	for _, wanted := range []kernels.Tensor{{}, dweight} {
		dx := t.spoilt(out.Shape)
		t.ConvolveBack(dx, wanted, t.filled(out.Shape, 1), x, weight, chain)
		t.record("ConvolveBack", dx, dweight)
	}

	y := t.spoilt(t.operand(plain(rows, l.heads.Values*l.heads.ValueSize)))
	t.Recur(y, in, kernels.Tensor{}, chain)
	t.recordChunked("Recur", y)
	d, dy := kernels.Delta{Mixed: t.spoilt(in.Mixed.Shape), Step: t.spoilt(in.Step.Shape), Write: t.spoilt(in.Write.Shape)}, t.filled(y.Shape, 16)
	wanted := []kernels.Tensor{d.Mixed, d.Step, d.Write}
	if l.heads.Values > 1 { // the others leave these frozen, as LoRA does
		d.LogRate, d.Bias = t.filled(in.Bias.Shape, 1), t.filled(in.Bias.Shape, 1)
		wanted = append(wanted, d.LogRate, d.Bias)
	}
	t.RecurBack(d, dy, in, chain)
	t.recordChunked("RecurBack", wanted...)
}

// recurStates has the segments start afresh or from one shared state, and then each go on in its own.
func (t *trial) recurStates(l lineage) {
	segments, rows := l.list()
	table := func(cols int) kernels.Tensor {
		states := t.spoilt(kernels.Shape{Rows: len(segments) + 2, Cols: cols, Use: kernels.States})
		t.Write(states, 0, t.numbers(cols, 1))
		return states
	}
	channels := l.heads.Channels()
	windows, states, weight := table((l.taps-1)*channels), table(l.heads.StateSize()), t.filled(plain(channels, l.taps), 1)
	for i, s := range segments {
		segments[i].From, segments[i].To = min(s.From, 0), len(segments)-i
	}
	for range 2 {
		chain, in := t.own(t.Chain(l.heads, segments)), t.delta(l.heads, rows)
		out, y := t.spoilt(in.Mixed.Shape), t.spoilt(t.operand(plain(rows, l.heads.Values*l.heads.ValueSize)))
		t.Convolve(out, t.filled(out.Shape, 2), weight, windows, chain)
		t.record("Convolve", out, windows)
		t.Recur(y, in, states, chain)
		t.recordChunked("Recur", y, states)
		for i, s := range segments {
			segments[i].From = s.To
		}
	}
}

func (t *trial) damp(s kernels.Shape) {
	for _, bound := range []float32{4, 200} {
		gate, x, y, dy := t.filled(s, bound), t.filled(s, 1), t.spoilt(s), t.filled(s, 1)
		t.Damp(y, gate, x)
		t.record("Damp", y)
		t.DampBack(gate, dy, x)
		t.record("DampBack", gate, dy)
	}
}
