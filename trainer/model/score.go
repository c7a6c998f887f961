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
	logProbs := roomForTargets(sequences)
	return logProbs, m.score(ctx, sequences, m.trees(sequences), scoring{temperature: temperature, observe: noting(logProbs)})
}

// Accumulate adds a loss's gradient to those of the trained parameters. It calls slope once for each target, in a set order.
func (m *Model) Accumulate(ctx context.Context, sequences []Sequence, temperature float32, slope Slope) error {
	return m.score(ctx, sequences, m.trees(sequences), scoring{temperature: temperature, slope: slope})
}

// AccumulateGroups is Accumulate for a loss whose slope needs the log-probabilities of a whole group of sequences, which it is given
// among those of the others. groups has each sequence's. Only a pass that holds part of a group goes forward twice.
func (m *Model) AccumulateGroups(ctx context.Context, sequences []Sequence, groups []int, slope func(sequence int, logProbs [][]float32) float64) error {
	trees, logProbs, sizes := m.trees(sequences), roomForTargets(sequences), map[int]int{}
	for _, b := range slices.Concat(trees...) {
		sizes[groups[b.sequence]]++
	}
	parted := slices.DeleteFunc(slices.Clone(trees), func(tree []branch) bool {
		held := map[int]int{}
		for _, b := range tree {
			held[groups[b.sequence]]++
		}
		return !slices.ContainsFunc(tree, func(b branch) bool { return held[groups[b.sequence]] < sizes[groups[b.sequence]] })
	})
	how := scoring{temperature: 1, observe: noting(logProbs)}
	if err := m.score(ctx, sequences, parted, how); err != nil {
		return err
	}
	how.slope = func(sequence, _ int, _ float32) float64 { return slope(sequence, logProbs) }
	return m.score(ctx, sequences, trees, how)
}

func roomForTargets(sequences []Sequence) [][]float32 {
	logProbs := make([][]float32, len(sequences))
	for i, s := range sequences {
		logProbs[i] = make([]float32, len(s.Targets))
	}
	return logProbs
}

func noting(logProbs [][]float32) Slope {
	return func(sequence, target int, logProb float32) float64 {
		logProbs[sequence][target] = logProb
		return 0
	}
}

// A scoring tells observe of all a pass's targets, and then goes back with slope. Either may be nil.
type scoring struct {
	temperature    float32
	observe, slope Slope
}

// trees divides sequences among passes.
func (m *Model) trees(sequences []Sequence) [][]branch {
	all, maxRows := branches(sequences), cmp.Or(m.original, m).MaxRows
	for _, b := range all {
		if len(b.inputs) > m.sizes().roomyRows { // leave room for the turns and rollouts that share most of it
			maxRows = max(maxRows, min(len(b.inputs)*3/2, m.longest))
		}
	}
	return split(all, m.branchRows(), m.sizes().roomyRows, maxRows)
}

func (m *Model) score(ctx context.Context, sequences []Sequence, trees [][]branch, how scoring) error {
	for _, tree := range trees {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		batch, edges := plant(sequences, tree)
		if len(batch.Tokens) > m.longest {
			return fmt.Errorf("a sequence of %d tokens will not fit in memory; %s has room for %d", len(batch.Tokens), m.Device, m.longest)
		}
		if err := m.scoreTree(batch, edges, how); err != nil {
			return err
		}
	}
	// A device may still be at work, and a fault of its last pass belongs to this call.
	return m.Device.Read(make([]float32, m.Width), m.norm.Value, 0)
}

func (m *Model) scoreTree(batch Batch, edges []edge, how scoring) error {
	p := m.begin(batch)
	defer p.end()
	p.goesBack, p.spareRows = how.slope != nil, (len(batch.Runs)-1)*m.branchRows()
	h := head{Model: m, hidden: p.forward(), temperature: how.temperature, slope: how.observe}
	if how.observe != nil {
		if err := h.scoreAll(edges); err != nil || !p.goesBack {
			return err
		}
	}
	h.slope, h.dhidden = how.slope, p.held.zeros(h.hidden.Rows, h.hidden.Cols, kernels.Float32)
	if err := h.scoreAll(edges); err != nil {
		return err
	}
	p.backward(h.dhidden)
	return nil
}

// A head takes hidden states to the loss and, if dhidden exists, straight back.
type head struct {
	*Model
	hidden, dhidden kernels.Tensor
	temperature     float32
	slope           Slope
}

func (h head) scoreAll(edges []edge) error {
	for some := range slices.Chunk(edges, h.logitRows()) {
		if err := h.score(some); err != nil {
			return err
		}
	}
	return nil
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
