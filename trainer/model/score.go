package model

import (
	"context"
	"fmt"
	"slices"

	"skillslate/kernels"
)

// A Slope is told the log-probability of a sequence's target'th target, and returns the loss's derivative with respect to it.
type Slope func(sequence, target int, logProb float32) float64

// LogProbs returns the log-probability of each target of each sequence. Tokens that sequences begin with alike are computed once.
func (m *Model) LogProbs(ctx context.Context, sequences []Sequence, temperature float32) ([][]float32, error) {
	logProbs := make([][]float32, len(sequences))
	for i, s := range sequences {
		logProbs[i] = make([]float32, len(s.Targets))
	}
	return logProbs, m.score(ctx, sequences, temperature, false, func(sequence, target int, logProb float32) float64 {
		logProbs[sequence][target] = logProb
		return 0
	})
}

// Accumulate adds a loss's gradient to those of the trained parameters. It calls slope once for each target, in a set order.
func (m *Model) Accumulate(ctx context.Context, sequences []Sequence, temperature float32, slope Slope) error {
	return m.score(ctx, sequences, temperature, true, slope)
}

func (m *Model) score(ctx context.Context, sequences []Sequence, temperature float32, backward bool, slope Slope) error {
	all, maxRows := branches(sequences), m.MaxRows
	for _, b := range all {
		if len(b.inputs) > roomyRows { // leave room for the turns and rollouts that share most of it
			maxRows = max(maxRows, min(len(b.inputs)*3/2, m.longest))
		}
	}
	for _, tree := range split(all, maxRows) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		batch, edges := plant(sequences, tree)
		if len(batch.Tokens) > m.longest {
			return fmt.Errorf("a sequence of %d tokens will not fit in memory; %s has room for %d", len(batch.Tokens), m.Device, m.longest)
		}
		if err := m.scoreTree(batch, edges, temperature, backward, slope); err != nil {
			return err
		}
	}
	return nil
}

// maxLogits bounds how many are held at once. All of a long trajectory's would outweigh the model.
const maxLogits = 1 << 24

func (m *Model) scoreTree(batch Batch, edges []edge, temperature float32, backward bool, slope Slope) error {
	p := m.begin(batch)
	defer p.end()
	h := head{Model: m, hidden: p.forward(backward), temperature: temperature, slope: slope}
	if backward {
		h.dhidden = p.held.zeros(h.hidden.Rows, h.hidden.Cols)
	}
	for some := range slices.Chunk(edges, min(max(maxLogits/m.Vocabulary, 1), 512)) {
		if err := h.score(some); err != nil {
			return err
		}
	}
	if backward {
		p.backward(h.dhidden)
	}
	return nil
}

// A head takes hidden states to the loss and, if dhidden exists, straight back.
type head struct {
	*Model
	hidden, dhidden kernels.Tensor
	temperature     float32
	slope           Slope
}

func (h head) score(edges []edge) error {
	scratch := h.arena()
	defer scratch.free()
	rows, tokens, scales := make([]int32, len(edges)), make([]int32, len(edges)), make([]float32, len(edges))
	for i, e := range edges {
		rows[i], tokens[i] = e[0].row, e[0].token
	}
	index, projection := scratch.index(rows), linear{weight: h.head}
	x := scratch.gather(h.hidden, index)
	logits := h.project(scratch, projection, x)
	logProbs, err := h.Device.Softmax(logits, tokens, h.temperature)
	if err != nil {
		return err
	}
	for i, e := range edges {
		sum := 0.0
		for _, u := range e {
			sum += h.slope(u.sequence, u.target, logProbs[i])
		}
		scales[i] = float32(sum) / h.temperature
	}
	if h.dhidden.Exists() {
		h.Device.SoftmaxBack(logits, tokens, scales)
		dx := scratch.like(x)
		h.projectBack(dx, projection, logits, x, false)
		h.Device.Scatter(h.dhidden, dx, index, true)
	}
	return nil
}
