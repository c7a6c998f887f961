package trainer

import (
	"context"
	"math"
	"slices"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer/model"
)

// Sequences returns what scores each reply in the very context that it was made in, with their targets in the replies' order.
// A reply whose context is all that came before it goes on in the same sequence.
func Sequences(replies []record.Sampled) (sequences []model.Sequence) {
	for _, reply := range replies {
		last := len(sequences) - 1
		if last < 0 || !slices.Equal(reply.Tokens[:min(reply.From, len(sequences[last].Tokens))], sequences[last].Tokens) {
			sequences, last = append(sequences, model.Sequence{}), last+1
		}
		sequences[last].Tokens = reply.Tokens
		for at := reply.From; at < len(reply.Tokens); at++ {
			sequences[last].Targets = append(sequences[last].Targets, at)
		}
	}
	return sequences
}

// An Example is a conversation to imitate or, with Rejected, to prefer to another.
type Example struct{ Chosen, Rejected []model.Sequence }

// Batches deals examples out to steps.
type Batches struct {
	Examples []Example
	Size     int
	Order    Order
}

func (b *Batches) at(step int) []Example {
	batch := make([]Example, b.Size)
	for i := range batch {
		index, _ := b.Order.At(step*b.Size + i)
		batch[i] = b.Examples[index]
	}
	return batch
}

func countTargets(sequences []model.Sequence) (n int) {
	for _, s := range sequences {
		n += len(s.Targets)
	}
	return n
}

// Imitation is the mean cross-entropy of a batch's targets.
type Imitation struct {
	Model *model.Model
	Batches
}

// Gradient implements [Objective].
func (im *Imitation) Gradient(ctx context.Context, done store.Progress) (step record.Step, _ []record.Trial, err error) {
	var sequences []model.Sequence
	for _, example := range im.at(done.Step) {
		sequences = append(sequences, example.Chosen...)
	}
	step.Tokens = countTargets(sequences)
	err = im.Model.Accumulate(ctx, sequences, 1, func(_, _ int, logProb float32) float64 {
		step.Loss -= float64(logProb) / float64(step.Tokens)
		return -1 / float64(step.Tokens)
	})
	return step, nil, err
}

// Preference is DPO's sigmoid loss.
type Preference struct {
	Model, Reference *model.Model
	Beta             float64
	Batches
}

// Gradient implements [Objective].
func (p *Preference) Gradient(ctx context.Context, done store.Progress) (step record.Step, _ []record.Trial, err error) {
	var sequences []model.Sequence
	var pairs []int     // of each sequence
	var signs []float64 // likewise
	add := func(side []model.Sequence, pair int, sign float64) {
		for _, s := range side {
			sequences, pairs, signs = append(sequences, s), append(pairs, pair), append(signs, sign)
		}
	}
	for pair, example := range p.at(done.Step) {
		add(example.Chosen, pair, 1)
		add(example.Rejected, pair, -1)
	}
	before, err := p.Reference.LogProbs(ctx, sequences, 1)
	if err != nil {
		return step, nil, err
	}
	margins, known := make([]float64, p.Size), make([]bool, p.Size)
	err = p.Model.AccumulateGroups(ctx, sequences, pairs, func(sequence int, now [][]float32) float64 {
		pair := pairs[sequence]
		if !known[pair] {
			for i := slices.Index(pairs, pair); i < len(pairs) && pairs[i] == pair; i++ {
				for target := range now[i] {
					margins[pair] += p.Beta * signs[i] * float64(now[i][target]-before[i][target])
				}
			}
			known[pair] = true
		}
		return -p.Beta * signs[sequence] / (1 + math.Exp(margins[pair])) / float64(p.Size)
	})
	for _, margin := range margins {
		step.Loss += (max(-margin, 0) + math.Log1p(math.Exp(-math.Abs(margin)))) / float64(p.Size)
	}
	step.Tokens = countTargets(sequences)
	return step, nil, err
}
