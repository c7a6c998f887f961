package model

import "skillslate/kernels"

// An attention is the mixer that looks at every earlier token's key and value.
type attention struct {
	query, key, value  linear
	queryNorm, keyNorm *Param // from Qwen3 on
}

// attentionValues is how many operands an attention keeps for each token.
func (c Config) attentionValues() int {
	values := 2*c.queryWidth() + 2*c.keyWidth()
	if c.normsHeads() {
		values += c.queryWidth() + c.keyWidth()
	}
	if c.isHybrid() {
		values += c.queryWidth()
	}
	return values
}

func (l *attention) forward(p *pass, i int, kept, scratch *arena, normed kernels.Tensor) (kernels.Tensor, mixerBack) {
	rawK, v := p.project(kept, l.key, normed), p.project(kept, l.value, normed) // raw is before the norm of each head
	k, queries := p.position(kept, l.keyNorm, rawK, p.all), p.queriesOf(i)
	keys, values := k, v
	if p.cache != nil {
		keys, values = p.cache.layers[i].keys, p.cache.layers[i].values
		p.Device.Scatter(keys, k, p.slots, false)
		p.Device.Scatter(values, v, p.slots, false)
	}
	if queries == nil {
		return kernels.Tensor{}, nil
	}
	rawQ, gate := l.ask(p, kept, queries.of(scratch, normed), queries)
	q := p.position(kept, l.queryNorm, rawQ, queries)
	attended, logSums := kept.like(q), kernels.Tensor{}
	if p.cache == nil {
		logSums = kept.matrix(q.Rows, p.QueryHeads, kernels.Float32)
	}
	p.Device.Attend(attended, logSums, q, keys, values, queries.plan)

	return p.damped(scratch, gate, attended), func(scratch *arena, dout, normed kernels.Tensor) kernels.Tensor {
		dattended, dq, dk, dv := scratch.like(q), scratch.like(q), scratch.like(k), scratch.like(v)
		if p.projectBack(dattended, p.layers[i].output, dout, p.damped(scratch, gate, attended), false); gate.Exists() {
			p.Device.DampBack(gate, dattended, attended)
		}
		p.Device.AttendBack(dq, dk, dv, dattended, attended, logSums, q, k, v, queries.plan)
		dasked, dnormed := l.join(p, scratch, p.positionBack(scratch, l.queryNorm, dq, rawQ, queries), gate, queries), scratch.operand(dout.Rows, dout.Cols)
		p.projectBack(dnormed, l.query, dasked, queries.of(scratch, normed), false)
		dnormed = queries.spread(scratch, dnormed, normed.Rows)
		p.projectBack(dnormed, l.key, p.positionBack(scratch, l.keyNorm, dk, rawK, p.all), normed, true)
		p.projectBack(dnormed, l.value, dv, normed, true)
		return dnormed
	}
}

// ask returns the queries and, in Qwen3.5, the gates that their projection gives after each head.
func (l *attention) ask(p *pass, a *arena, normed kernels.Tensor, at *view) (q, gate kernels.Tensor) {
	if !p.isHybrid() {
		return p.project(a, l.query, normed), gate
	}
	scratch := p.arena()
	defer scratch.free()
	both := p.project(scratch, l.query, normed).WithCols(p.HeadSize)
	return a.gather(both, at.queryHeads).WithCols(p.queryWidth()), a.gather(both, at.gateHeads).WithCols(p.queryWidth())
}

// join puts together the gradients of what ask returned.
func (*attention) join(p *pass, a *arena, dq, dgate kernels.Tensor, at *view) kernels.Tensor {
	if !dgate.Exists() {
		return dq
	}
	both := a.operand(dq.Rows, 2*dq.Cols)
	p.Device.Scatter(both.WithCols(p.HeadSize), dq.WithCols(p.HeadSize), at.queryHeads, false)
	p.Device.Scatter(both.WithCols(p.HeadSize), dgate.WithCols(p.HeadSize), at.gateHeads, false)
	return both
}

func (p *pass) damped(a *arena, gate, x kernels.Tensor) kernels.Tensor {
	if !gate.Exists() {
		return x
	}
	y := a.like(x)
	p.Device.Damp(y, gate, x)
	return y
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
