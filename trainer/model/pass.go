package model

import "skillslate/kernels"

// A Batch is the tokens of one pass, a row each.
type Batch struct {
	Tokens, Positions []int32
	Runs              []kernels.Run     // in the order of their rows
	Segments          []kernels.Segment // for recurrent layers
	Wanted            []int32           // the rows whose next token is asked about, ascending
}

// wantedRuns narrows the runs to the wanted rows, which they number from 0.
func (b Batch) wantedRuns() (runs []kernels.Run) {
	next := 0
	for _, run := range b.Runs {
		end := run.Queries.First + run.Queries.Count
		for next < len(b.Wanted) && int(b.Wanted[next]) < end {
			first := next
			for next++; next < len(b.Wanted) && int(b.Wanted[next]) < end && b.Wanted[next] == b.Wanted[next-1]+1; {
				next++
			}
			keys := withoutLast(run.Keys, end-1-int(b.Wanted[next-1]))
			runs = append(runs, kernels.Run{Queries: kernels.Range{First: first, Count: next - first}, Keys: keys})
		}
	}
	return runs
}

// withoutLast returns a copy of the ranges that lacks their last n rows.
func withoutLast(ranges []kernels.Range, n int) []kernels.Range {
	kept := append(make([]kernels.Range, 0, len(ranges)+1), ranges...)
	for n > 0 {
		last := &kept[len(kept)-1]
		dropped := min(n, last.Count)
		if last.Count, n = last.Count-dropped, n-dropped; last.Count == 0 {
			kept = kept[:len(kept)-1]
		}
	}
	return kept
}

// A view is the rows of a batch that a layer has queries for.
type view struct {
	angles, plan kernels.Tensor
	rows         kernels.Tensor // an index; none for all
	// These index the heads that Qwen3.5's projection of queries gives in turn.
	queryHeads, gateHeads kernels.Tensor
}

func (p *pass) newView(rows int, runs []kernels.Run) *view {
	v := &view{plan: p.held.own(p.Device.Plan(p.heads(), runs))}
	if p.isHybrid() {
		queries, gates := make([]int32, rows*p.QueryHeads), make([]int32, rows*p.QueryHeads)
		for i := range int32(len(queries)) {
			queries[i], gates[i] = 2*i, 2*i+1
		}
		v.queryHeads, v.gateHeads = p.held.index(queries), p.held.index(gates)
	}
	return v
}

// of returns the view's rows of x.
func (v *view) of(a *arena, x kernels.Tensor) kernels.Tensor {
	if !v.rows.Exists() {
		return x
	}
	return a.gather(x, v.rows)
}

// spread puts the view's rows back among all of the batch's, with zeros for the others.
func (v *view) spread(a *arena, x kernels.Tensor, rows int) kernels.Tensor {
	if !v.rows.Exists() {
		return x
	}
	all := a.zeros(rows, x.Cols, x.Type)
	a.device.Scatter(all, x, v.rows, false)
	return all
}

// A pass is a batch on its way through the model, and perhaps back.
type pass struct {
	*Model
	held          *arena
	tokens, chain kernels.Tensor
	all, wanted   *view // wanted is nil if no row is

	cache *Cache
	slots kernels.Tensor // where the cache takes each row

	goesBack  bool
	spareRows int              // that the states of its branches take the room of
	inputs    []kernels.Tensor // of each layer and of the last norm
	tapes     []*tape          // nil for a layer that is to be computed again
}

func (m *Model) begin(b Batch) *pass {
	p := &pass{Model: m, held: m.arena()}
	p.tokens = p.held.index(b.Tokens)
	p.all = p.newView(len(b.Tokens), b.Runs)
	if p.all.angles = m.anglesAt(p.held, b.Positions); m.StateBytes() > 0 {
		p.chain = p.held.own(m.Device.Chain(m.deltaHeads(), b.Segments))
	}
	if len(b.Wanted) == len(b.Tokens) {
		p.wanted = p.all
	} else if len(b.Wanted) > 0 {
		p.wanted = p.newView(len(b.Wanted), b.wantedRuns())
		p.wanted.rows = p.held.index(b.Wanted)
		p.wanted.angles = p.wanted.of(p.held, p.all.angles)
	}
	return p
}

func (p *pass) end() {
	for _, t := range p.tapes {
		if t != nil {
			t.free()
		}
	}
	p.held.free()
}

// queriesOf spares the last layer all but the keys and values of rows that nobody asks about, which are most of a prompt.
func (p *pass) queriesOf(layer int) *view {
	if layer == p.Layers-1 {
		return p.wanted
	}
	return p.all
}

// forward returns what the head takes, for each wanted row.
func (p *pass) forward() kernels.Tensor {
	x, tapes := p.embed(), 0
	if p.goesBack {
		tapes = max(p.tapesFor(x.Rows+p.spareRows), 1) // the last layer's is needed at once, and has its room in the working memory
	}
	for i := range p.layers {
		t := p.record(i, x)
		if p.queriesOf(i) == nil {
			t.free()
			return kernels.Tensor{}
		}
		p.inputs, x = append(p.inputs, x), p.finish(i, t)
		if i < p.Layers-tapes {
			t.free()
			t = nil
		}
		p.tapes = append(p.tapes, t)
	}
	p.inputs = append(p.inputs, x)
	return p.normalise(p.held, p.norm, x)
}

// embed starts the residual stream. It rounds as products do, so that a model and its frozen copy agree.
func (p *pass) embed() kernels.Tensor {
	gather := func(a *arena) kernels.Tensor {
		rows := a.operand(p.tokens.Rows, p.Width)
		p.Device.Gather(rows, p.embedding.Value, p.tokens)
		return rows
	}
	if p.traits.Operands == kernels.Float32 {
		return gather(p.held)
	}
	scratch := p.arena()
	defer scratch.free()
	return p.held.clone(gather(scratch))
}

// backward takes the gradient of what forward returned, and adds to the gradients of the parameters.
func (p *pass) backward(dhidden kernels.Tensor) {
	dx := p.held.like(dhidden)
	p.normaliseBack(dx, p.norm, dhidden, p.inputs[p.Layers], false)
	for i := p.Layers - 1; i >= 0; i-- {
		t := p.tapes[i]
		if t == nil {
			t = p.record(i, p.inputs[i])
		}
		p.mlpBack(&p.layers[i], t, dx)
		dx = p.mixerBack(i, t, dx)
		t.free()
	}
	if p.embedding.Grad.Exists() {
		p.Device.Scatter(p.embedding.Grad, dx, p.tokens, true)
	}
}
