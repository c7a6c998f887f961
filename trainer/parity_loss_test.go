//go:build real

package trainer_test

import (
	"slices"
	"testing"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer"
	"skillslate/trainer/credit"
	"skillslate/trainer/model"
)

// A played is a rollout as both sides take it.
type played struct {
	credit.Rollout
	Replies []record.Sampled
}

// passageUnits is how much of a passage playedGroups uses.
const passageUnits = 44

// playedGroups cuts a passage into the prompts and replies of two groups.
func playedGroups(passage []int32) []played {
	unit := len(passage) / passageUnits
	text := func(units int) (tokens []int32) {
		tokens, passage = passage[:units*unit], passage[units*unit:]
		return tokens
	}
	reply := func(context, said []int32) record.Sampled {
		return record.Sampled{Tokens: slices.Concat(context, said), From: len(context)}
	}
	read := func(category record.Category, from, name int) credit.Read {
		return credit.Read{Category: category, Call: credit.Span{from * unit, (from + 1 + name) * unit}, Identity: credit.Span{(from + 1) * unit, (from + 1 + name) * unit}}
	}
	rollout := func(group string, reward float64, reads []credit.Read, replies ...record.Sampled) played {
		generated := 0
		for _, r := range replies {
			generated += len(r.Tokens) - r.From
		}
		return played{credit.Rollout{Group: group, Reward: &reward, LossMask: slices.Repeat([]int{1}, generated), Reads: reads}, replies}
	}
	prompt, opening := text(11), text(2)
	other := slices.Concat(prompt[:5*unit], text(3))
	first, second := reply(prompt, slices.Concat(opening, text(4))), reply(prompt, slices.Concat(opening, text(3)))
	return []played{
		rollout("a", 0, []credit.Read{read(record.Oracle, 1, 3)}, first, reply(slices.Concat(first.Tokens, text(3)), text(4))),
		// Its second turn's context has lost the first, as when a template drops reasoning.
		rollout("a", 1, []credit.Read{read(record.Misleading, 1, 2), read(record.Oracle, 5, 1)}, second, reply(slices.Concat(prompt, text(2)), text(5))),
		// All of it is the start of another.
		rollout("a", 0.4, []credit.Read{}, reply(prompt, opening)),
		// The rewards of these tie, so only their selector channel is live.
		rollout("b", 1, []credit.Read{read(record.Oracle, 0, 2)}, reply(other, text(4))),
		rollout("b", 1, []credit.Read{read(record.Irrelevant, 1, 1)}, reply(other, text(3))),
	}
}

// A parityLoss adds its gradient to the policy's, and returns its value and its arguments for the peer.
type parityLoss func(t *testing.T, policy, reference *model.Model, rollouts []played) (float64, object)

func gradientOf(t *testing.T, objective trainer.Objective) float64 {
	step, _, err := objective.Gradient(t.Context(), store.Progress{})
	succeed(t, err)
	return step.Loss
}

func oneBatch(examples []trainer.Example) trainer.Batches {
	return trainer.Batches{Examples: examples, Size: len(examples), Order: trainer.Order{Count: len(examples)}}
}

func sftLoss(t *testing.T, policy, _ *model.Model, rollouts []played) (float64, object) {
	var examples []trainer.Example
	var conversations [][]record.Sampled
	for _, r := range rollouts {
		examples, conversations = append(examples, trainer.Example{Chosen: trainer.Sequences(r.Replies)}), append(conversations, r.Replies)
	}
	return gradientOf(t, &trainer.Imitation{Model: policy, Batches: oneBatch(examples)}), object{"conversations": conversations}
}

func dpoLoss(t *testing.T, policy, reference *model.Model, rollouts []played) (float64, object) {
	const beta = 0.1
	pairs := [][2][]record.Sampled{{rollouts[1].Replies, rollouts[0].Replies}, {rollouts[3].Replies, rollouts[4].Replies}}
	var examples []trainer.Example
	for _, pair := range pairs {
		examples = append(examples, trainer.Example{Chosen: trainer.Sequences(pair[0]), Rejected: trainer.Sequences(pair[1])})
	}
	return gradientOf(t, &trainer.Preference{Model: policy, Reference: reference, Beta: beta, Batches: oneBatch(examples)}), object{"pairs": pairs, "beta": beta}
}

// logRatios are beyond the clip on each side, just within it on each, and 0.
var logRatios = []float32{0.4, -0.2, 0, -0.4, 0.23}

func skillGateLoss(t *testing.T, policy, reference *model.Model, rollouts []played) (float64, object) {
	loss := trainer.Loss{Lambda: 0.2, Beta: 0.5, Temperature: 0.7}
	var credited []credit.Rollout
	var replies []*record.Sampled
	var sequences []model.Sequence
	for _, r := range rollouts {
		credited = append(credited, r.Rollout)
		for i := range r.Replies {
			replies, sequences = append(replies, &r.Replies[i]), append(sequences, trainer.Sequences(r.Replies[i:i+1])...)
		}
	}
	now, err := policy.LogProbs(t.Context(), sequences, loss.Temperature)
	succeed(t, err)
	for i, reply := range replies {
		reply.LogProbs = now[i]
		for token := range reply.LogProbs {
			reply.LogProbs[token] -= logRatios[(i+token)%len(logRatios)]
		}
	}
	method, err := credit.MethodNamed("skillgate")
	succeed(t, err)
	var batch []trainer.Trajectory
	for i, c := range method.Assign(credited) {
		batch = append(batch, trainer.Trajectory{Replies: rollouts[i].Replies, Credit: c})
	}
	measure, err := loss.Accumulate(t.Context(), policy, reference, batch)
	succeed(t, err)
	if measure.KL < 0.01 {
		t.Errorf("the KL is %v, too little to test its term", measure.KL)
	}
	return measure.Loss, object{"rollouts": rollouts, "selector": loss.Lambda, "beta": loss.Beta, "temperature": loss.Temperature}
}
