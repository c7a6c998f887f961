package trainer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"skillslate/results/record"
	"skillslate/trainer/credit"
	"skillslate/trainer/model"
)

// Loss is GRPO's clipped objective over two channels of per-token weights, with a penalty for leaving the reference.
type Loss struct {
	Lambda      float64 // of the selector channel
	Beta        float64 // of the penalty
	Temperature float32 // that the tokens were sampled at
}

const (
	clipLow, clipHigh = 0.2, 0.28
	maxKL             = 10
	// maxLogRatio keeps a gradient within float32.
	maxLogRatio = 20
)

// A Trajectory is a rollout's replies, and the credit of their tokens, counted through all of them.
type Trajectory struct {
	Replies []record.Sampled
	Credit  credit.Credit
}

// A Measure is what the loss found. Loss and KL are means over the tokens.
type Measure struct {
	Loss, KL, RatioGap float64
	Tokens             int
}

// A term is all that the loss takes of a token but its log-probability.
type term struct {
	weight, advantage float64
	sampled           float32
}

// weigh returns a token's channel, weight and advantage.
func (l Loss) weigh(c credit.Credit, token int) (channel record.Channel, weight, advantage float64) {
	switch {
	case c.SelectorWeight[token] != 0:
		return record.SelectorChannel, l.Lambda * c.SelectorWeight[token], c.SelectorAdvantage[token]
	case c.TaskWeight[token] != 0:
		return record.TaskChannel, c.TaskWeight[token], c.TaskAdvantage
	}
	return record.Masked, 0, 0
}

func (l Loss) terms(t Trajectory) (terms []term, err error) {
	for _, reply := range t.Replies {
		for _, sampled := range reply.LogProbs {
			token := len(terms)
			if t.Credit.TaskWeight[token] != 0 && t.Credit.SelectorWeight[token] != 0 {
				return nil, fmt.Errorf("token %d is in both channels", token)
			}
			_, weight, advantage := l.weigh(t.Credit, token)
			terms = append(terms, term{weight, advantage, sampled})
		}
	}
	return terms, nil
}

// Accumulate adds the loss's gradient to the policy's. The reference is not used if Beta is 0.
func (l Loss) Accumulate(ctx context.Context, policy, reference *model.Model, batch []Trajectory) (m Measure, err error) {
	var sequences []model.Sequence
	var terms [][]term // by sequence and target
	for i, t := range batch {
		own, err := l.terms(t)
		if err != nil {
			return m, fmt.Errorf("rollout %d: %w", i+1, err)
		}
		for _, s := range Sequences(t.Replies) {
			sequences, terms, own = append(sequences, s), append(terms, slices.Clip(own[:len(s.Targets)])), own[len(s.Targets):]
		}
	}
	var references [][]float32
	if m.Tokens = countTargets(sequences); l.Beta != 0 {
		if references, err = reference.LogProbs(ctx, sequences, l.Temperature); err != nil {
			return m, err
		}
	}
	n := float64(m.Tokens)
	err = policy.Accumulate(ctx, sequences, l.Temperature, func(i, target int, logProb float32) float64 {
		t := terms[i][target]
		logRatio := float64(logProb) - float64(t.sampled)
		gain, gainSlope := clipped(logRatio, t.advantage)
		var kl, klSlope float64
		if references != nil {
			kl, klSlope = divergence(float64(references[i][target]) - float64(logProb))
		}
		m.Loss, m.KL, m.RatioGap = m.Loss+(l.Beta*kl-t.weight*gain)/n, m.KL+kl/n, max(m.RatioGap, math.Abs(logRatio))
		return (l.Beta*klSlope - t.weight*gainSlope) / n
	})
	return m, err
}

// clipped returns min(r·A, clip(r)·A), and its derivative with respect to the log-probability.
func clipped(logRatio, advantage float64) (gain, slope float64) {
	ratio := math.Exp(min(logRatio, maxLogRatio))
	plain, held := ratio*advantage, min(max(ratio, 1-clipLow), 1+clipHigh)*advantage
	if plain > held || logRatio > maxLogRatio {
		return min(plain, held), 0
	}
	return plain, plain
}

// divergence estimates KL from the reference's log-probability less the policy's, and returns its derivative likewise.
func divergence(d float64) (kl, slope float64) {
	if kl = math.Expm1(d) - d; kl > maxKL {
		return maxKL, 0
	}
	return kl, -math.Expm1(d)
}
