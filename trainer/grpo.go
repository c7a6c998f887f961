package trainer

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/trainer/credit"
	"skillslate/trainer/model"
)

// A Group is the trials of one prompt, played by the policy that is being trained.
type Group struct {
	Trials []record.Trial
	// NoSkillReward is the prompt's mean reward without a slate, for a method that wants it and if it could be measured.
	NoSkillReward *float64
}

// GRPO learns from the policy's own rollouts.
type GRPO struct {
	Policy, Reference *model.Model
	Method            credit.Method
	Loss
	// Prompts is the number of groups in a batch. More are played in place of silent ones, up to MostPrompts in all.
	Prompts, MostPrompts int
	// Play returns count groups, for the prompts that are drawn from the first'th on.
	Play func(ctx context.Context, first, count int) ([]Group, error)
}

// Gradient implements [Objective].
func (g *GRPO) Gradient(ctx context.Context, done store.Progress) (step record.Step, trials []record.Trial, err error) {
	step.Reinforced = &record.Reinforced{}
	var played []Group
	var batch []rollout
	for len(played)-step.Silent < g.Prompts && len(played) < g.MostPrompts {
		groups, err := g.Play(ctx, done.Groups+len(played), min(g.Prompts+step.Silent, g.MostPrompts)-len(played))
		if err != nil {
			return step, nil, err
		}
		live, err := g.live(ctx, groups, done.Step+1, done.Groups+len(played))
		if err != nil {
			return step, nil, err
		}
		played, batch = append(played, groups...), append(batch, slices.Concat(live...)...)
		step.Silent += len(groups) - len(live)
	}
	credits, err := g.assign(ctx, batch)
	if err != nil {
		return step, nil, err
	}
	trajectories := make([]Trajectory, len(batch))
	for i, c := range credits {
		batch[i].noteCredit(g.Loss, c)
		trajectories[i] = Trajectory{batch[i].replies, c}
	}
	for _, group := range played {
		trials = append(trials, group.Trials...)
	}
	if step.Behaviour, step.Groups = score.Behaviour(trials), len(played); step.Errors == len(trials) {
		return step, nil, fmt.Errorf("every rollout of step %d ended in an error; the last: %s", done.Step+1, trials[len(trials)-1].Detail)
	} else if len(batch) == 0 {
		step.Skipped = "all groups are silent"
	}
	m, err := g.Accumulate(ctx, g.Policy, g.Reference, trajectories)
	step.Loss, step.KL, step.RatioGap, step.Tokens = m.Loss, m.KL, m.RatioGap, m.Tokens
	return step, trials, err
}

// live returns the graded rollouts of each group that is not silent. The method is asked once, since it may be a program that is slow to start.
func (g *GRPO) live(ctx context.Context, groups []Group, step, first int) (live [][]rollout, err error) {
	graded := make([][]rollout, len(groups))
	for i, group := range groups {
		if graded[i], err = g.graded(group, step, first+i); err != nil {
			return nil, err
		}
	}
	credits, err := g.assign(ctx, slices.Concat(graded...))
	if err != nil {
		return nil, err
	}
	for _, members := range graded {
		if slices.ContainsFunc(credits[:len(members)], credit.Credit.Live) {
			live = append(live, members)
		}
		credits = credits[len(members):]
	}
	return live, nil
}

// graded returns the rollouts of a group that can be credited. An error is no score, so it is left out.
func (g *GRPO) graded(group Group, step, number int) (graded []rollout, err error) {
	for i := range group.Trials {
		r := newRollout(&group.Trials[i])
		r.Group, r.NoSkillReward = strconv.Itoa(number), group.NoSkillReward
		if r.note(step, number); r.trial.Rollout.Length > g.Policy.Longest() {
			r.trial.Status, r.trial.Reward, r.trial.Detail = record.Error, nil, "it is too long to train on in the memory that there is"
		}
		if r.trial.Reward == nil || len(r.LossMask) == 0 || g.Method.WantsNoSkill() && r.NoSkillReward == nil {
			continue
		}
		if err := g.Method.Check(r.Rollout); err != nil {
			return nil, fmt.Errorf("%s: %w", r.trial.Key, err)
		}
		graded = append(graded, r)
	}
	return graded, nil
}

func (g *GRPO) assign(ctx context.Context, batch []rollout) ([]credit.Credit, error) {
	rollouts := make([]credit.Rollout, len(batch))
	for i, r := range batch {
		rollouts[i] = r.Rollout
	}
	return g.Method.Apply(ctx, rollouts)
}
