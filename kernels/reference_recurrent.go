package kernels

import (
	"math"
	"slices"
)

type chain struct {
	DeltaHeads
	segments []Segment
}

// Chain implements [Device].
func (Reference) Chain(heads DeltaHeads, segments []Segment) Tensor {
	return Tensor{Data: chain{heads, slices.Clone(segments)}}
}

// earlier lists the row before each row of a tree, or Fresh.
func (c chain) earlier() (rows []int) {
	for _, s := range c.segments {
		before := Fresh
		if s.From != Fresh {
			before = c.segments[s.From].Rows.First + c.segments[s.From].Rows.Count - 1
		}
		for i := range s.Rows.Count {
			rows, before = append(rows, before), s.Rows.First+i
		}
	}
	return rows
}

// carry takes a state of some size through each segment's rows. A step must not change the state that it is given.
func (c chain) carry(states Tensor, size int, step func(i int, state []float64) []float64) {
	ends := make([][]float64, len(c.segments))
	for at, s := range c.segments {
		state := make([]float64, size)
		if s.From != Fresh && states.Exists() {
			state = widened(row(states, s.From))
		} else if s.From != Fresh {
			state = ends[s.From]
		}
		for i := range s.Rows.Count {
			state = step(s.Rows.First+i, state)
		}
		if ends[at] = state; states.Exists() {
			narrow(row(states, s.To), state)
		}
	}
}

func widened(values []float32) []float64 { return tempered(values, 1) }

func narrow(to []float32, from []float64) {
	for i, value := range from {
		to[i] = float32(value)
	}
}

// convolve visits each value's sum, with the taps rows of x that end at its own.
func (c chain) convolve(x, weight, states Tensor, visit func(i, channel int, sum float64, window []float64)) {
	c.carry(states, (weight.Cols-1)*x.Cols, func(i int, state []float64) []float64 {
		window := slices.Concat(state, widened(row(x, i)))
		for channel := range x.Cols {
			sum := 0.0
			for tap, w := range row(weight, channel) {
				sum += float64(w) * window[tap*x.Cols+channel]
			}
			visit(i, channel, sum, window)
		}
		return window[x.Cols:]
	})
}

// Convolve implements [Device].
func (Reference) Convolve(y, x, weight, states, c Tensor) {
	c.Data.(chain).convolve(x, weight, states, func(i, channel int, sum float64, _ []float64) {
		row(y, i)[channel] = float32(sum * Sigmoid(float32(sum)))
	})
}

// ConvolveBack implements [Device].
func (r Reference) ConvolveBack(dx, dweight, dy, x, weight, c Tensor) {
	r.Zero(dx)
	earlier := c.Data.(chain).earlier()
	c.Data.(chain).convolve(x, weight, Tensor{}, func(i, channel int, sum float64, window []float64) {
		s := Sigmoid(float32(sum))
		dsum := float64(row(dy, i)[channel]) * s * (1 + sum*(1-s))
		for tap := weight.Cols - 1; tap >= 0 && i != Fresh; tap, i = tap-1, earlier[i] {
			if put(&row(dx, i)[channel], dsum*float64(row(weight, channel)[tap]), true); dweight.Exists() {
				put(&row(dweight, channel)[tap], dsum*window[tap*x.Cols+channel], true)
			}
		}
	})
	r.Free(dy)
}

func inverseLength(x []float32) float64 { return 1 / math.Sqrt(dot(x, x)+UnitEpsilon) }

// withLength scales x to a length.
func withLength(x []float32, length float64) []float64 {
	scaled, scale := widened(x), length*inverseLength(x)
	for i := range scaled {
		scaled[i] *= scale
	}
	return scaled
}

// withLengthBack adds to the gradient of x.
func withLengthBack(dx []float32, dscaled []float64, x []float32, length float64) {
	unit, scale, along := withLength(x, 1), length*inverseLength(x), 0.0
	for i := range unit {
		along += unit[i] * dscaled[i]
	}
	for i := range unit {
		put(&dx[i], scale*(dscaled[i]-along*unit[i]), true)
	}
}

// A turn is what one token does to one head's state.
type turn struct {
	q, k            []float64
	logDecay, write float64
	decayed, miss   []float64 // miss is v - k·decayed
	after           []float64
}

func (h DeltaHeads) turn(in Delta, i, head int, state []float64) turn {
	q, k, v := h.Parts(row(in.Mixed, i), head)
	step := float64(row(in.Step, i)[head]) + float64(values(in.Bias)[head])
	t := turn{q: withLength(q, h.QueryLength()), k: withLength(k, 1), write: Sigmoid(row(in.Write, i)[head]), miss: widened(v)}
	t.logDecay = -math.Exp(float64(values(in.LogRate)[head])) * Softplus(step)
	t.decayed = slices.Clone(h.of(state, head))
	decay := math.Exp(t.logDecay)
	for at := range t.decayed {
		t.decayed[at] *= decay
		t.miss[at%h.ValueSize] -= t.k[at/h.ValueSize] * t.decayed[at]
	}
	t.after = slices.Clone(t.decayed)
	for at := range t.after {
		t.after[at] += t.k[at/h.ValueSize] * t.miss[at%h.ValueSize] * t.write
	}
	return t
}

// of returns a head's part of a state.
func (h DeltaHeads) of(state []float64, head int) []float64 {
	return state[head*h.KeySize*h.ValueSize:][:h.KeySize*h.ValueSize]
}

func (c chain) recur(in Delta, states Tensor, visit func(i, head int, t turn)) {
	c.carry(states, c.StateSize(), func(i int, state []float64) (next []float64) {
		for head := range c.Values {
			t := c.turn(in, i, head, state)
			visit(i, head, t)
			next = append(next, t.after...)
		}
		return next
	})
}

// Recur implements [Device].
func (Reference) Recur(y Tensor, in Delta, states, segments Tensor) {
	c := segments.Data.(chain)
	c.recur(in, states, func(i, head int, t turn) {
		out := make([]float64, c.ValueSize)
		for at, value := range t.after {
			out[at%c.ValueSize] += t.q[at/c.ValueSize] * value
		}
		narrow(row(y, i)[head*c.ValueSize:], out)
	})
}

// RecurBack implements [Device].
func (r Reference) RecurBack(d Delta, dy Tensor, in Delta, segments Tensor) {
	c := segments.Data.(chain)
	var turns []turn
	c.recur(in, Tensor{}, func(_, _ int, t turn) { turns = append(turns, t) })
	earlier, dstates := c.earlier(), slices.Collect(slices.Chunk(make([]float64, dy.Rows*c.StateSize()), c.StateSize()))
	r.Zero(d.Mixed)
	for at, t := range slices.Backward(turns) {
		i, head := at/c.Values, at%c.Values
		dstate := c.of(dstates[i], head)
		dq, dk, dv, dwrite, dlogDecay := t.back(dstate, row(dy, i)[head*c.ValueSize:][:c.ValueSize])
		for j := 0; earlier[i] != Fresh && j < len(dstate); j++ {
			c.of(dstates[earlier[i]], head)[j] += dstate[j]
		}
		q, k, _ := c.Parts(row(in.Mixed, i), head)
		toQ, toK, toV := c.Parts(row(d.Mixed, i), head)
		withLengthBack(toQ, dq, q, c.QueryLength())
		withLengthBack(toK, dk, k, 1)
		narrow(toV, dv)
		dstep := -dlogDecay * math.Exp(float64(values(in.LogRate)[head])) * Sigmoid(row(in.Step, i)[head]+values(in.Bias)[head])
		row(d.Step, i)[head], row(d.Write, i)[head] = float32(dstep), float32(dwrite*t.write*(1-t.write))
		if d.LogRate.Exists() {
			put(&values(d.LogRate)[head], dlogDecay*t.logDecay, true)
			put(&values(d.Bias)[head], dstep, true)
		}
	}
}

// back turns what later tokens give of the gradient of the state after the turn into that of the state before it.
func (t turn) back(dstate []float64, dy []float32) (dq, dk, dv []float64, dwrite, dlogDecay float64) {
	n, decay := len(dy), math.Exp(t.logDecay)
	dq, dk, dv = make([]float64, len(t.q)), make([]float64, len(t.k)), make([]float64, n)
	for at := range dstate {
		key, value := at/n, at%n
		dstate[at] += t.q[key] * float64(dy[value])
		dq[key] += t.after[at] * float64(dy[value])
		dk[key] += dstate[at] * t.miss[value] * t.write
		dv[value] += dstate[at] * t.k[key] * t.write
		dwrite += dstate[at] * t.k[key] * t.miss[value]
	}
	for at := range dstate {
		key, value := at/n, at%n
		dk[key] -= dv[value] * t.decayed[at]
		dstate[at] -= dv[value] * t.k[key]
		dlogDecay += dstate[at] * t.decayed[at]
		dstate[at] *= decay
	}
	return dq, dk, dv, dwrite, dlogDecay
}

// Damp implements [Device].
func (Reference) Damp(y, gate, x Tensor) {
	for i, g := range values(gate) {
		values(y)[i] = float32(Sigmoid(g) * float64(values(x)[i]))
	}
}

// DampBack implements [Device].
func (Reference) DampBack(gate, dy, x Tensor) {
	for i, g := range values(gate) {
		s, d := Sigmoid(g), float64(values(dy)[i])
		values(gate)[i], values(dy)[i] = float32(d*float64(values(x)[i])*s*(1-s)), float32(d*s)
	}
}
