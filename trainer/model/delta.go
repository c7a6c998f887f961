package model

import (
	"slices"

	"skillslate/kernels"
)

// A deltaNet is Qwen3.5's recurrent mixer, Gated DeltaNet. It knows earlier tokens only by a state of a fixed size.
type deltaNet struct {
	mixed, gate, write, step  linear
	taps, logRate, bias, norm *Param
}

// deltaValues is how many operands a deltaNet keeps for each token, with room for its two Float32 gates.
func (c Config) deltaValues() int {
	return c.deltaHeads().Channels() + 2*c.deltaWidth() + 4*c.DeltaValueHeads
}

func (l *deltaNet) forward(p *pass, i int, kept, scratch *arena, normed kernels.Tensor) (kernels.Tensor, mixerBack) {
	gates := func(a *arena) kernels.Tensor { return a.matrix(normed.Rows, p.DeltaValueHeads, kernels.Float32) }
	raw, step, write, cache := p.project(kept, l.mixed, normed), gates(kept), gates(kept), layerCache{}
	p.projectInto(step, l.step, normed, false)
	if p.projectInto(write, l.write, normed, false); p.cache != nil {
		cache = p.cache.layers[i]
	}
	inputs := func(a *arena) kernels.Delta {
		in := kernels.Delta{Mixed: a.like(raw), Step: step, Write: write, LogRate: l.logRate.Value, Bias: l.bias.Value}
		p.Device.Convolve(in.Mixed, raw, l.taps.Value, cache.windows, p.chain)
		return in
	}
	y, queries := kept.operand(raw.Rows, p.deltaWidth()), p.queriesOf(i)
	if p.Device.Recur(y, inputs(scratch), cache.states, p.chain); queries == nil {
		return kernels.Tensor{}, nil
	}
	gate := p.project(kept, l.gate, queries.of(scratch, normed))

	return p.gated(scratch, gate, p.normalise(scratch, l.norm, queries.of(scratch, y))), func(scratch *arena, dout, normed kernels.Tensor) kernels.Tensor {
		dy, dnormed := l.outputBack(p, i, scratch, dout, gate, queries.of(scratch, y)), scratch.operand(dout.Rows, dout.Cols)
		p.projectBack(dnormed, l.gate, gate, queries.of(scratch, normed), false)
		dnormed = queries.spread(scratch, dnormed, raw.Rows)

		in := inputs(scratch)
		d := kernels.Delta{Mixed: scratch.like(raw), Step: gates(scratch), Write: gates(scratch), LogRate: l.logRate.Grad, Bias: l.bias.Grad}
		p.Device.RecurBack(d, queries.spread(scratch, dy, raw.Rows), in, p.chain)
		draw := in.Mixed // which is needed no longer
		p.Device.ConvolveBack(draw, l.taps.Grad, d.Mixed, raw, l.taps.Value, p.chain)
		p.projectBack(dnormed, l.mixed, draw, normed, true)
		p.projectBack(dnormed, l.step, d.Step, normed, true)
		p.projectBack(dnormed, l.write, d.Write, normed, true)
		return dnormed
	}
}

// outputBack returns the gradient of what the delta rule gave, and replaces the gate with its own.
func (l *deltaNet) outputBack(p *pass, i int, a *arena, dout, gate, y kernels.Tensor) kernels.Tensor {
	scratch := p.arena()
	defer scratch.free()
	normed, dy := p.normalise(scratch, l.norm, y), a.like(y)
	p.gatedBack(p.layers[i].output, dout, gate, normed)
	p.normaliseBack(dy, l.norm, normed, y, false)
	return dy
}

// segmentsOf cuts a tree's runs where others branch from them, so that each branch starts from a segment's end.
func segmentsOf(runs []kernels.Run) (segments []kernels.Segment) {
	end := func(r kernels.Range) int { return r.First + r.Count }
	var ends []int
	follows := map[int]int{} // from a run's first row to the end of what comes before it, which is 0 for nothing
	for _, run := range runs {
		ends, follows[run.Queries.First] = append(ends, end(run.Queries)), 0
		if n := len(run.Keys); n > 1 {
			ends, follows[run.Queries.First] = append(ends, end(run.Keys[n-2])), end(run.Keys[n-2])
		}
	}
	slices.Sort(ends)
	ends, first := slices.Compact(ends), 0
	for i, at := range ends {
		s := kernels.Segment{Rows: kernels.Range{First: first, Count: at - first}, From: i - 1}
		if before, startsRun := follows[first]; startsRun && before == 0 {
			s.From = kernels.Fresh
		} else if startsRun {
			s.From, _ = slices.BinarySearch(ends, before)
		}
		segments, first = append(segments, s), at
	}
	return segments
}
