package model

import "skillslate/kernels"

// A layer is attention and then a gated MLP, each of which adds to the residual stream.
type layer struct {
	attentionNorm, mlpNorm    *Param
	queryNorm, keyNorm        *Param // Qwen3 only
	query, key, value, output linear
	gate, up, down            linear
}

// A tape is what a layer's backward pass needs of its forward pass, but for what costs no product to make again.
type tape struct {
	*arena
	rawQ, rawK, q, k, v kernels.Tensor // raw is before the norm of each head
	attended, logSums   kernels.Tensor
	middle, gate, up    kernels.Tensor
}

// tapeBytes is the size of a layer's tape, for each token.
func (m *Model) tapeBytes() int64 {
	operands := 2*m.queryWidth() + 2*m.keyWidth() + 2*m.InnerWidth
	if m.Architecture == "qwen3" {
		operands += m.queryWidth() + m.keyWidth()
	}
	return m.traits.Operands.Bytes()*int64(operands) + 4*int64(m.QueryHeads+m.Width)
}

// record runs layer i on x, up to its last projection, and adds to x itself unless the pass goes back.
// If no query is wanted of it, it stops once the cache has its keys.
func (p *pass) record(i int, x kernels.Tensor) *tape {
	l, queries, t, scratch := &p.layers[i], p.queriesOf(i), &tape{arena: p.arena()}, p.arena()
	defer scratch.free()
	normed := p.normalise(scratch, l.attentionNorm, x)
	t.rawK, t.v = p.project(t.arena, l.key, normed), p.project(t.arena, l.value, normed)
	t.k = p.position(t.arena, l.keyNorm, t.rawK, p.all)
	keys, values := t.k, t.v
	if p.cache != nil {
		keys, values = p.cache.keys[i], p.cache.values[i]
		p.Device.Scatter(keys, t.k, p.slots, false)
		p.Device.Scatter(values, t.v, p.slots, false)
	}
	if queries == nil {
		return t
	}
	t.rawQ = p.project(t.arena, l.query, queries.of(scratch, normed))
	t.q = p.position(t.arena, l.queryNorm, t.rawQ, queries)
	if t.attended = t.like(t.q); p.cache == nil {
		t.logSums = t.matrix(t.q.Rows, p.QueryHeads, kernels.Float32)
	}
	p.Device.Attend(t.attended, t.logSums, t.q, keys, values, queries.plan)
	if p.goesBack {
		t.middle = t.clone(queries.of(scratch, x))
	} else {
		t.middle = queries.of(p.held, x)
	}
	p.projectInto(t.middle, l.output, t.attended, true)

	normed = p.normalise(scratch, l.mlpNorm, t.middle)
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
	p.projectInto(out, p.layers[i].down, p.gated(scratch, t), true)
	return out
}

func (p *pass) gated(a *arena, t *tape) kernels.Tensor {
	gated := a.like(t.gate)
	p.Device.Gate(gated, t.gate, t.up)
	return gated
}

// position norms each head, if the model does that, and rotates it.
func (p *pass) position(a *arena, norm *Param, x kernels.Tensor, at *view) kernels.Tensor {
	if norm != nil {
		x = p.normalise(a, norm, x)
	}
	p.Device.Rotate(x, at.angles, p.HeadSize, false)
	return x
}

func (p *pass) positionBack(a *arena, norm *Param, dy, raw kernels.Tensor, at *view) kernels.Tensor {
	if p.Device.Rotate(dy, at.angles, p.HeadSize, true); norm == nil {
		return dy
	}
	dx := a.like(dy)
	p.normaliseBack(dx, norm, dy, raw, false)
	return dx
}

// mlpBack turns the gradient of a layer's output, in place, into that of the residual stream before its MLP. It spoils the tape's part.
func (p *pass) mlpBack(l *layer, t *tape, dout kernels.Tensor) {
	scratch := p.arena()
	defer scratch.free()
	dgated := scratch.like(t.gate)
	p.projectBack(dgated, l.down, dout, p.gated(scratch, t), false)
	p.Device.GateBack(t.gate, t.up, dgated)
	normed, dnormed := p.normalise(scratch, l.mlpNorm, t.middle), scratch.operand(dout.Rows, dout.Cols)
	p.projectBack(dnormed, l.gate, t.gate, normed, false)
	p.projectBack(dnormed, l.up, t.up, normed, true)
	p.normaliseBack(dout, l.mlpNorm, dnormed, t.middle, true)
}

// attentionBack goes on from there to the gradient of the layer's input x, which it returns.
func (p *pass) attentionBack(l *layer, t *tape, dmiddle, x kernels.Tensor, queries *view) kernels.Tensor {
	scratch := p.arena()
	defer scratch.free()
	dattended, dq, dk, dv := scratch.like(t.q), scratch.like(t.q), scratch.like(t.k), scratch.like(t.v)
	p.projectBack(dattended, l.output, dmiddle, t.attended, false)
	p.Device.AttendBack(dq, dk, dv, dattended, t.attended, t.logSums, t.q, t.k, t.v, queries.plan)

	normed, dnormed := p.normalise(scratch, l.attentionNorm, x), scratch.operand(dmiddle.Rows, dmiddle.Cols)
	p.projectBack(dnormed, l.query, p.positionBack(scratch, l.queryNorm, dq, t.rawQ, queries), queries.of(scratch, normed), false)
	dnormed = queries.spread(scratch, dnormed, x.Rows)
	p.projectBack(dnormed, l.key, p.positionBack(scratch, l.keyNorm, dk, t.rawK, p.all), normed, true)
	p.projectBack(dnormed, l.value, dv, normed, true)
	dx := queries.spread(p.held, dmiddle, x.Rows)
	p.normaliseBack(dx, l.attentionNorm, dnormed, x, true)
	return dx
}
