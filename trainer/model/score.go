package model

import (
	"cmp"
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
	all, maxRows := branches(sequences), cmp.Or(m.original, m).MaxRows
	for _, b := range all {
		if len(b.inputs) > m.sizes().roomyRows { // leave room for the turns and rollouts that share most of it
			maxRows = max(maxRows, min(len(b.inputs)*3/2, m.longest))
		}
	}
	for _, tree := range split(all, m.branchRows(), m.sizes().roomyRows, maxRows) {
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
	// A device may still be at work, and a fault of its last pass belongs to this call.
	return m.Device.Read(make([]float32, m.Width), m.norm.Value, 0)
}

func (m *Model) scoreTree(batch Batch, edges []edge, temperature float32, backward bool, slope Slope) error {
	p := m.begin(batch)
	defer p.end()
	p.goesBack, p.spareRows = backward, (len(batch.Runs)-1)*m.branchRows()
	h := head{Model: m, hidden: p.forward(), temperature: temperature, slope: slope}
	if backward {
		h.dhidden = p.held.zeros(h.hidden.Rows, h.hidden.Cols, kernels.Float32)
	}
	for some := range slices.Chunk(edges, m.logitRows()) {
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
	rows, tokens := make([]int32, len(edges)), make([]int32, len(edges))
	for i, e := range edges {
		rows[i], tokens[i] = e[0].row, e[0].token
	}
	index, projection := scratch.index(rows), linear{weight: h.head}
	x, logits := scratch.gather(h.hidden, index), scratch.matrix(len(edges), h.Vocabulary, kernels.Float32)
	h.projectInto(logits, projection, x, false)
	slopes := func(logProbs []float32) []float32 { return h.slopes(edges, logProbs) }
	if !h.dhidden.Exists() {
		return h.Device.Score(kernels.Tensor{}, logits, tokens, h.temperature, slopes)
	}
	dlogits, dx := logits, scratch.like(x)
	if h.traits.Operands != logits.Type {
		dlogits = scratch.operand(logits.Rows, logits.Cols)
	}
	if err := h.Device.Score(dlogits, logits, tokens, h.temperature, slopes); err != nil {
		return err
	}
	h.projectBack(dx, projection, dlogits, x, false)
	h.Device.Scatter(h.dhidden, dx, index, true)
	return nil
}

func (h head) slopes(edges []edge, logProbs []float32) []float32 {
	slopes := make([]float32, len(edges))
	for i, e := range edges {
		sum := 0.0
		for _, u := range e {
			sum += h.slope(u.sequence, u.target, logProbs[i])
		}
		slopes[i] = float32(sum) / h.temperature
	}
	return slopes
}
