package model

import "skillslate/kernels"

// A layer is a mixer and then a gated MLP, each of which adds to the residual stream.
type layer struct {
	mixer
	mixerNorm, mlpNorm     *Param
	output, gate, up, down linear
}

// A mixer is the part of a layer that looks at earlier tokens.
type mixer interface {
	// forward takes layer i's normed input, and returns what its output projection takes for each query, and the way back.
	// What that needs goes in kept. If there are no queries, it stops once the cache has what later tokens need.
	forward(p *pass, i int, kept, scratch *arena, normed kernels.Tensor) (kernels.Tensor, mixerBack)
}

// A mixerBack takes the gradient of the output projection's result to that of the normed input. It spoils what was kept.
type mixerBack func(scratch *arena, dout, normed kernels.Tensor) kernels.Tensor

// A tape is what a layer's backward pass needs of its forward pass, but for what costs no product to make again.
type tape struct {
	*arena
	back             mixerBack
	middle, gate, up kernels.Tensor
}

// record runs layer i on x, up to its last projection, and adds to x itself unless the pass goes back.
func (p *pass) record(i int, x kernels.Tensor) *tape {
	l, queries, t, scratch := &p.layers[i], p.queriesOf(i), &tape{arena: p.arena()}, p.arena()
	defer scratch.free()
	var mixed kernels.Tensor
	if mixed, t.back = l.forward(p, i, t.arena, scratch, p.normalise(scratch, l.mixerNorm, x)); queries == nil {
		return t
	}
	if p.goesBack {
		t.middle = t.clone(queries.of(scratch, x))
	} else {
		t.middle = queries.of(p.held, x)
	}
	p.projectInto(t.middle, l.output, mixed, true)

	normed := p.normalise(scratch, l.mlpNorm, t.middle)
	t.gate, t.up = p.project(t.arena, l.gate, normed), p.project(t.arena, l.up, normed)
	return t
}

// finish returns the output of the layer that made the tape.
func (p *pass) finish(i int, t *tape) kernels.Tensor {
	scratch := p.arena()
	defer scratch.free()
	out := t.middle
	if p.goesBack {
		out = p.held.clone(t.middle)
	}
	p.projectInto(out, p.layers[i].down, p.gated(scratch, t.gate, t.up), true)
	return out
}

func (p *pass) gated(a *arena, gate, up kernels.Tensor) kernels.Tensor {
	gated := a.like(gate)
	p.Device.Gate(gated, gate, up)
	return gated
}

// gatedBack takes a gradient back through a projection of gated values, and replaces gate and up with theirs.
func (p *pass) gatedBack(l linear, dout, gate, up kernels.Tensor) {
	scratch := p.arena()
	defer scratch.free()
	dgated := scratch.like(gate)
	p.projectBack(dgated, l, dout, p.gated(scratch, gate, up), false)
	p.Device.GateBack(gate, up, dgated)
}

// mlpBack turns the gradient of a layer's output, in place, into that of the residual stream before its MLP. It spoils the tape's part.
func (p *pass) mlpBack(l *layer, t *tape, dout kernels.Tensor) {
	scratch := p.arena()
	defer scratch.free()
	p.gatedBack(l.down, dout, t.gate, t.up)
	normed, dnormed := p.normalise(scratch, l.mlpNorm, t.middle), scratch.operand(dout.Rows, dout.Cols)
	p.projectBack(dnormed, l.gate, t.gate, normed, false)
	p.projectBack(dnormed, l.up, t.up, normed, true)
	p.normaliseBack(dout, l.mlpNorm, dnormed, t.middle, true)
}

// mixerBack goes on from there to the gradient of layer i's input, which it returns.
func (p *pass) mixerBack(i int, t *tape, dmiddle kernels.Tensor) kernels.Tensor {
	scratch := p.arena()
	defer scratch.free()
	norm, x := p.layers[i].mixerNorm, p.inputs[i]
	dnormed := t.back(scratch, dmiddle, p.normalise(scratch, norm, x))
	dx := p.queriesOf(i).spread(p.held, dmiddle, x.Rows)
	p.normaliseBack(dx, norm, dnormed, x, true)
	return dx
}
