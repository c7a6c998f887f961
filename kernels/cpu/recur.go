package cpu

import (
	"math"

	"skillslate/kernels"
)

// chunkRows is the number of tokens that one round of products takes a state through.
const chunkRows = 32

// The buffers of the delta rule.
const (
	chunkBuffer = iota
	endsBuffer
	startsBuffer
	writtenBuffer
)

// A deltaHead is one core's work on one head of values, a chunk at a time. With K and Q the chunk's keys and queries,
// S the state before it, and D[i][j] the decay from token j to token i:
//
//	U[i] = write[i] * (V[i] - kept[i] * K[i]·S - the sum over j < i of D[i][j] * K[i]·K[j] * U[j])
//	Y[i] = kept[i] * Q[i]·S + the sum over j ≤ i of D[i][j] * Q[i]·K[j] * U[j]
//	S    = kept[last] * S + the sum over j of D[last][j] * K[j]ᵀ·U[j]
//
// Rows are padded to whole panels with anything, which no sum goes over.
type deltaHead struct {
	*Device
	*chain
	*scratch
	in                 kernels.Delta
	head               int
	keyWide, valueWide int // padded
	rate               float64

	rows             kernels.Range
	logDecays        [chunkRows]float64
	write, kept      [chunkRows]float32
	scales           [2 * chunkRows]float32 // that gave each of kq its length
	kq, mix, read    matrix                 // each has a row for each key, and then one for each query
	decays, lasting  matrix                 // lasting is U as it is at the chunk's end
	turned           []float32              // room for a transposed operand
	dkq, dmix, dread matrix
}

func (d *Device) deltaHead(s *scratch, c *chain, in kernels.Delta, head int) deltaHead {
	h := deltaHead{Device: d, chain: c, scratch: s, in: in, head: head, keyWide: roundUp(c.KeySize, width), valueWide: roundUp(c.ValueSize, width)}
	h.rate = math.Exp(float64(values(in.LogRate)[head]))
	turned := max(h.keyWide, chunkRows) * max(h.valueWide, chunkRows)
	room := s.floats(chunkBuffer, turned+5*chunkRows*(h.keyWide+h.valueWide+chunkRows))
	take := func(rows, cols int) (m matrix) {
		m, room = byRows(room[:rows*cols], cols), room[rows*cols:]
		return m
	}
	h.kq, h.mix, h.read = take(2*chunkRows, h.keyWide), take(2*chunkRows, chunkRows), take(2*chunkRows, h.valueWide)
	h.dkq, h.dmix, h.dread = take(2*chunkRows, h.keyWide), take(2*chunkRows, chunkRows), take(2*chunkRows, h.valueWide)
	h.decays, h.lasting, h.turned = take(chunkRows, chunkRows), take(chunkRows, h.valueWide), room
	return h
}

// matrices returns a buffer as a list of matrices, each of so many rows of values.
func (h *deltaHead) matrices(buffer, count, rows int) func(i int) matrix {
	size := rows * h.valueWide
	all := h.floats(buffer, count*size)
	return func(i int) matrix { return byRows(all[i*size:][:size], h.valueWide) }
}

func (h *deltaHead) product(c, a, b matrix, rows, cols, depth int, add bool) {
	if depth > 0 {
		h.multiply(&block{c: c, a: a, b: b, rows: rows, panels: kernels.CeilDiv(cols, width), depth: depth, add: add})
	}
}

// turn returns the transpose of m as a right operand, until it is next called.
func (h *deltaHead) turn(m matrix, rows, cols int) matrix {
	for first := 0; first < rows; first += width {
		h.transpose(h.turned[first*cols:], m.from(first, 0).words, m.down, min(width, rows-first), cols)
	}
	return matrix{h.turned, width, width * cols}
}

// parts returns the head's query, key and value of the chunk's i'th token.
func (h *deltaHead) parts(mixed kernels.Tensor, i int) (q, k, v []float32) {
	return h.Parts(row(mixed, h.rows.First+i), h.head)
}

// own returns the head's part of an output for the chunk's i'th token.
func (h *deltaHead) own(y kernels.Tensor, i int) []float32 {
	return row(y, h.rows.First+i)[h.head*h.ValueSize:][:h.ValueSize]
}

func (h *deltaHead) gateOf(t kernels.Tensor, i int) *float32 { return &row(t, h.rows.First+i)[h.head] }

func (h *deltaHead) stepOf(i int) float32 { return *h.gateOf(h.in.Step, i) + values(h.in.Bias)[h.head] }

// load takes up a chunk's keys, queries and gates.
func (h *deltaHead) load(rows kernels.Range) {
	h.rows = rows
	unit := func(i int, x []float32, length float64) {
		h.scales[i] = float32(length / math.Sqrt(float64(h.set.Dot(&x[0], &x[0], len(x)))+kernels.UnitEpsilon))
		h.set.Scale(h.kq.at(i, 0), &x[0], len(x), h.scales[i])
	}
	sum := 0.0
	for i := range rows.Count {
		q, k, _ := h.parts(h.in.Mixed, i)
		unit(i, k, 1)
		unit(rows.Count+i, q, h.QueryLength())
		sum -= float64(h.rate * kernels.Softplus(float64(h.stepOf(i))))
		h.logDecays[i], h.kept[i], h.write[i] = sum, float32(sum), float32(kernels.Sigmoid(*h.gateOf(h.in.Write, i)))
	}
	h.set.Exp(&h.kept[0], rows.Count, 0, 1)
}

// relate gives decays, and mix: what each U[j] adds to a later U[i] before its write, and to Y[i].
func (h *deltaHead) relate() {
	const never = -100 // whose exp is 0
	n := h.rows.Count
	for i := range n {
		decays := h.decays.row(i)
		for j := range decays {
			if decays[j] = never; j <= i {
				decays[j] = float32(h.logDecays[i] - h.logDecays[j])
			}
		}
	}
	h.set.Exp(h.decays.at(0, 0), n*chunkRows, 0, 1)
	h.product(h.mix, h.kq.left(0), h.turn(h.kq, n, h.KeySize), 2*n, n, h.KeySize, false)
	h.decay(h.mix)
}

// decay turns products of keys and queries with keys into mix. It also turns the gradient of mix into theirs.
func (h *deltaHead) decay(m matrix) {
	n := h.rows.Count
	for i := range n {
		h.set.Product(m.at(i, 0), m.at(i, 0), h.decays.at(i, 0), n, -1)
		h.set.Product(m.at(n+i, 0), m.at(n+i, 0), h.decays.at(i, 0), n, 1)
		*m.at(i, i) = 0
	}
}

// solve turns K·S, in the first rows of u, into U.
func (h *deltaHead) solve(u matrix) {
	mix := h.mix.left(0)
	for i := range h.rows.Count {
		_, _, v := h.parts(h.in.Mixed, i)
		h.set.Blend(u.at(i, 0), &v[0], len(v), -h.kept[i], 1)
		h.product(u.from(i, 0), mix.from(i, 0), u, 1, len(v), i, true)
		h.set.Scale(u.at(i, 0), u.at(i, 0), len(v), h.write[i])
	}
}

func (h *deltaHead) outlast(u matrix) {
	for i, decay := range h.decays.row(h.rows.Count - 1)[:h.rows.Count] {
		h.set.Scale(h.lasting.at(i, 0), u.at(i, 0), h.ValueSize, decay)
	}
}

// advance takes a state to the chunk's end.
func (h *deltaHead) advance(state, u matrix) {
	h.outlast(u)
	h.set.Scale(&state.words[0], &state.words[0], len(state.words), h.kept[h.rows.Count-1])
	h.product(state, h.kq.transposed(0), h.lasting, h.KeySize, h.ValueSize, h.rows.Count, true)
}

func chunkOf(s kernels.Segment, i int) kernels.Range {
	rows := cut(s.Rows.Count, chunkRows, i)
	rows.First += s.Rows.First
	return rows
}

func chunksIn(s kernels.Segment) int { return kernels.CeilDiv(s.Rows.Count, chunkRows) }

// climb visits each chunk of a tree in order, with the state before it. visit returns the chunk's U.
func (h *deltaHead) climb(visit func(state matrix) matrix) {
	ends := h.matrices(endsBuffer, len(h.segments), h.KeySize)
	for at, s := range h.segments {
		state := ends(at)
		if clear(state.words); s.From != kernels.Fresh {
			copy(state.words, ends(s.From).words)
		}
		for i := range chunksIn(s) {
			h.load(chunkOf(s, i))
			h.relate()
			h.advance(state, visit(state))
		}
	}
}

func (h *deltaHead) forward(y kernels.Tensor) {
	h.climb(func(state matrix) matrix {
		n, mix := h.rows.Count, h.mix.left(0)
		h.product(h.read, h.kq.left(0), state, 2*n, h.ValueSize, h.KeySize, false)
		h.solve(h.read)
		for i := range n {
			h.set.Scale(h.read.at(n+i, 0), h.read.at(n+i, 0), h.ValueSize, h.kept[i])
		}
		h.product(h.read.from(n, 0), mix.from(n, 0), h.read, n, h.ValueSize, n, true)
		for i := range n {
			copy(h.own(y, i), h.read.row(n+i))
		}
		return h.read
	})
}

// steps takes a segment token by token, so that where it starts and ends changes no bit.
func (h *deltaHead) steps(y, states kernels.Tensor, s kernels.Segment) {
	n := h.ValueSize
	of := func(i int) matrix { return byRows(row(states, i)[h.head*h.KeySize*n:][:h.KeySize*n], n) }
	state := of(s.To)
	if n%width != 0 { // a product would read on into another core's head
		state = h.matrices(endsBuffer, 1, h.KeySize)(0)
		defer h.copyState(of(s.To), state)
	}
	if s.From == kernels.Fresh {
		clear(state.words)
	} else {
		h.copyState(state, of(s.From))
	}
	for i := range s.Rows.Count {
		h.load(kernels.Range{First: s.Rows.First + i, Count: 1})
		h.product(h.read, h.kq.left(0), state, 2, n, h.KeySize, false)
		h.solve(h.read)
		u := h.read.at(0, 0)
		h.set.Blend(h.read.at(1, 0), u, n, h.kept[0], h.set.Dot(h.kq.at(0, 0), h.kq.at(1, 0), h.KeySize))
		copy(h.own(y, 0), h.read.row(1))
		for j, k := range h.kq.row(0)[:h.KeySize] {
			h.set.Blend(state.at(j, 0), u, n, h.kept[0], k)
		}
	}
}

func (h *deltaHead) copyState(to, from matrix) {
	for j := 0; &to.words[0] != &from.words[0] && j < h.KeySize; j++ {
		copy(to.row(j), from.row(j))
	}
}

func (c *chain) takes(in kernels.Delta, y, states kernels.Tensor) bool {
	return c.fits(y.Rows, states, c.StateSize()) && plain(y, y.Rows, c.Values*c.ValueSize) && plain(in.Mixed, y.Rows, c.Channels()) &&
		plain(in.Step, y.Rows, c.Values) && alike(in.Step, in.Write) && (!in.LogRate.Exists() || plain(in.LogRate, 1, c.Values) && alike(in.LogRate, in.Bias))
}

// cycles is about what one head takes over all the rows.
func (c *chain) cycles() int { return len(c.owners) * (200 + c.KeySize*c.ValueSize/4) }

// Recur implements [kernels.Device].
func (d *Device) Recur(y kernels.Tensor, in kernels.Delta, states, segments kernels.Tensor) {
	c := segments.Data.(*chain)
	require(c.takes(in, y, states), "Recur")
	if !states.Exists() {
		d.crew.each(c.Values, c.cycles(), func(s *scratch, head int) {
			h := d.deltaHead(s, c, in, head)
			h.forward(y)
		})
		return
	}
	d.crew.each(c.Values*len(c.segments), c.cycles()/len(c.segments), func(s *scratch, i int) {
		h := d.deltaHead(s, c, in, i/len(c.segments))
		h.steps(y, states, c.segments[i%len(c.segments)])
	})
}
