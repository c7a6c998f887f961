package skill0

import (
	"context"
	"fmt"
	"slices"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer"
)

// A Curriculum is GRPO with skills that are withdrawn. It keeps no state: a step's skills follow from the line of the step before.
type Curriculum struct {
	GRPO trainer.Objective
	Bank Bank
	Schedule
	Selection
	// Offer sets the skills that GRPO's rollouts have from now on.
	Offer func(active []string)
	// Measure returns the pairs of each of the bank's files, under the weights as they are, and how many trials it played.
	Measure func(ctx context.Context) (pairs [][]Pair, trials int, err error)
}

// Gradient implements [trainer.Objective].
func (c *Curriculum) Gradient(ctx context.Context, done store.Progress) (record.Step, []record.Trial, error) {
	line := &record.Curriculum{Budget: c.Budget(done.Step + 1), Active: []string{}}
	switch {
	case line.Budget == 0:
	case done.Curriculum != nil:
		line.Active = following(done.Curriculum)
	case line.Budget >= len(c.Bank):
		line.Active = c.Bank.Names()
	default: // the first stage has no room for them all
		if err := c.check(ctx, line, 0); err != nil {
			return record.Step{}, nil, err
		}
		line.Active = following(line)
	}
	c.Offer(line.Active)
	step, trials, err := c.GRPO.Gradient(ctx, done)
	step.Curriculum, line.Prompted = line, PromptPerTurn(trials)
	return step, trials, err
}

// following returns the skills that are active after a line.
func following(line *record.Curriculum) []string {
	if len(line.Checks) == 0 {
		return line.Active
	}
	active := slices.Clone(line.Checks[len(line.Checks)-1].Selected)
	slices.Sort(active)
	return active
}

// Review implements [trainer.Reviewer].
func (c *Curriculum) Review(ctx context.Context, step *record.Step) error {
	if !c.checksAfter(step.Step) {
		return nil
	}
	return c.check(ctx, step.Curriculum, step.Step)
}

// check adds one to a line. It measures every file, so that one which was dropped can return.
func (c *Curriculum) check(ctx context.Context, line *record.Curriculum, after int) error {
	pairs, trials, err := c.Measure(ctx)
	if err != nil {
		return err
	}
	check := record.Check{AfterStep: after, Budget: c.Budget(after + 1), Rollouts: trials}
	for i, file := range c.Bank {
		counts := Count(file.ID, pairs[i])
		if counts.Pairs == 0 {
			return fmt.Errorf("the skill %s could not be measured: each of its pairs of trials had an error", file.ID)
		}
		check.Skills = append(check.Skills, counts)
	}
	check.Selected = c.Select(check.Skills, check.Budget, after)
	line.Checks = append(line.Checks, check)
	return nil
}

// PromptPerTurn is the mean number of tokens in the prompts of the trials' turns.
func PromptPerTurn(trials []record.Trial) float64 {
	tokens, turns := 0, 0
	for _, trial := range trials {
		tokens, turns = tokens+trial.Tokens.Prompt, turns+trial.Turns
	}
	return float64(tokens) / float64(max(turns, 1))
}
