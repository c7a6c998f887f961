package main

import (
	"fmt"
	"math"

	"skillslate/trainer/model"
)

// Looking a skill up takes heads that fetch the words before a place, a head that matches what they fetched, and values that copy a token.
// None has a gradient without the others, and from a random start no lookup was learnt in the time. So a few heads start out wired
// that way. The wiring knows no word, and is trained like everything else.

// The residual stream starts in these parts.
const (
	matched  = 0   // of a token's embedding, the columns that heads compare
	copied   = 32  // and those that they copy
	previous = 96  // the token before
	recent   = 128 // the sum of those 4, 5 and 6 back
)

// Of a head's 16 rotating pairs, the first turn fast enough to tell near places apart, and the last so slowly that they can match content.
const headSize, fastPairs, slowPairs = 32, 5, 10

// weights holds a model's values on the host.
type weights struct {
	*model.Model
	values map[string][]float32
}

func wireHeads(m *model.Model) {
	w := weights{m, map[string][]float32{}}
	for _, p := range m.Trained() {
		w.values[p.Name] = make([]float32, p.Value.Rows*p.Value.Cols)
		check(m.Device.Read(w.values[p.Name], p.Value, 0))
	}
	w.embed()
	for head, distance := range []int{1, 2, 4, 5, 6} {
		w.lookBack(head, distance)
	}
	w.move(0, 0, matched, previous, 0.8)
	for head := 2; head < 5; head++ {
		w.move(0, head, matched, recent, 0.5)
	}
	const induction, lookup = 1, 3 // layers
	for head := range 2 {
		w.match(induction, head, 0, 2*slowPairs, matched+12*head, previous+12*head)
		w.match(lookup, head, 0, 6, matched+6*head, previous+6*head)
		w.match(lookup, head, 6, 2*slowPairs, recent+16*head, recent+16*head)
		for _, layer := range []int{induction, lookup} {
			w.move(layer, head, copied+headSize*head, copied+headSize*head, 1.5)
			w.sharpen(layer, 1.5)
		}
	}
	for _, p := range m.Trained() {
		m.Device.Write(p.Value, 0, w.values[p.Name])
	}
}

// embed makes the embeddings large beside what the layers add, and leaves room beside them. They are the head too, so the last norm shrinks.
func (w weights) embed() {
	table := w.values["model.embed_tokens.weight"]
	for i := range table {
		if table[i] *= float32(math.Sqrt(float64(w.Width))); i%w.Width >= previous {
			table[i] = 0
		}
	}
	for i := range w.Width {
		w.values["model.norm.weight"][i] = 0.1
	}
}

func (w weights) attention(layer int, name string) []float32 {
	return w.values[fmt.Sprintf("model.layers.%d.self_attn.%s", layer, name)]
}

// rows returns a head's rows of a projection.
func (w weights) rows(layer, head int, projection string) []float32 {
	return w.attention(layer, projection+"_proj.weight")[head*headSize*w.Width:][:headSize*w.Width]
}

func (w weights) sharpen(layer int, gain float32) {
	for i := range headSize {
		w.attention(layer, "q_norm.weight")[i], w.attention(layer, "k_norm.weight")[i] = gain, gain
	}
}

// lookBack has a head of the first layer attend a fixed distance back, by biases that RoPE turns into line there.
func (w weights) lookBack(head, distance int) {
	const size = 20
	clear(w.rows(0, head, "q"))
	clear(w.rows(0, head, "k"))
	w.sharpen(0, 2.2)
	query, key := w.attention(0, "q_proj.bias")[head*headSize:], w.attention(0, "k_proj.bias")[head*headSize:]
	for pair := range fastPairs {
		sin, cos := math.Sincos(-float64(distance) * float64(w.Rope.Frequency(pair, headSize)))
		query[pair], query[headSize/2+pair], key[pair] = float32(size*cos), float32(size*sin), size
	}
}

// match has some of a head's slow dimensions compare the columns from one place in its own stream with those from another in the streams before.
func (w weights) match(layer, head, first, end, own, other int) {
	const size = 4 // beside the random weights that stay
	for i := first; i < end; i++ {
		row := (headSize/2 - slowPairs + i/2 + i%2*headSize/2) * w.Width
		w.rows(layer, head, "q")[row+own+i-first], w.rows(layer, head, "k")[row+other+i-first] = size, size
	}
}

// move has a head add some columns of the stream that it attends to into its own.
func (w weights) move(layer, head, from, to int, gain float32) {
	values := w.rows(layer, head, "v")
	clear(values)
	for i := range headSize {
		values[i*w.Width+from+i], w.attention(layer, "o_proj.weight")[(to+i)*w.Width+head*headSize+i] = 1, gain
	}
}
