package trials

import (
	"context"
	"fmt"
	"slices"

	"skillslate/harness/eval"
	"skillslate/harness/evolve"
	"skillslate/results/record"
	"skillslate/tasks/skill"
)

// The kinds of item, named for what a trial of each should do.
const (
	wanted   = "read when wanted"
	unwanted = "unread otherwise"
	solved   = "passed"
)

// withheld stands for no skill at all. No SKILL.md can hold it.
const withheld = "\x00"

// An item is one trial of a case.
type item struct {
	Case
	repeat int
	turn   int // among its part's failures of the same kind, so that all cases are shown before any is shown twice
}

// items lists a part's trials, and enters them for Evaluate and Explain.
func (b *Bench) items(cases []Case) (items []evolve.Item) {
	turns := map[string]int{}
	for repeat := range b.Repeats {
		for _, c := range cases {
			id, kind := fmt.Sprintf("%s/%d", c.Name(), repeat), b.kind(c)
			turns[kind]++
			b.byID[id], items = item{c, repeat, turns[kind]}, append(items, evolve.Item{ID: id, Kind: kind})
		}
	}
	return items
}

func (b *Bench) kind(c Case) string {
	switch {
	case b.Field == Body:
		return solved
	case c.Wants:
		return wanted
	}
	return unwanted
}

// Evaluate implements [evolve.Evaluator]. After a trial that could not be run the others still finish, so that they are kept.
func (b *Bench) Evaluate(ctx context.Context, job evolve.Job, done func(evolve.Outcome) error) (err error) {
	var version *skill.Skill
	if job.Text != withheld {
		if version, err = b.with(job.Text); err != nil {
			return err
		}
	}
	requests, ids := make([]eval.Request, len(job.Items)), map[record.Key]string{}
	for i, listed := range job.Items {
		item := b.byID[listed.ID]
		// The runner draws a trial's seed from its task and repeat, and not from its skills.
		requests[i] = b.request(item.Case, version)
		requests[i].Player, requests[i].Repeat = b.Player, job.Round*b.Repeats+item.repeat
		ids[requests[i].Key()] = listed.ID
	}
	var outage error
	for trial, err := range b.Runner.Run(ctx, requests) {
		if err == nil && trial.Status == record.Error {
			outage = fmt.Errorf("the trial %s could not be run: %s", trial.Key, trial.Detail)
		} else if err == nil {
			err = done(b.outcome(ids[trial.Key], trial))
		}
		if err != nil {
			return err
		}
	}
	return outage
}

func (b *Bench) outcome(id string, trial record.Trial) evolve.Outcome {
	item, choice := b.byID[id], trial.Choice()
	o := evolve.Outcome{Item: id, Confidence: 1 / float64(item.turn), Tokens: trial.Tokens.Prompt + trial.Tokens.Completion}
	if trial.Status == record.Passed {
		o.Success = 1
	}
	right := map[string]bool{
		solved:   trial.Status == record.Passed,
		wanted:   len(choice.Wrong()) < len(choice.Read), // an alternative that the case allows is as good
		unwanted: !choice.Unmade && !slices.Contains(choice.Read, b.Skill.ID),
	}
	switch {
	case right[b.kind(item.Case)]:
		o.Score = 1
	case b.Field == Body:
		o.Trace = actions(trial)
	default:
		o.Trace = b.mistake(item.Case, choice)
	}
	return o
}

// Explain implements [evolve.Evaluator].
func (b *Bench) Explain(failure evolve.Outcome, chars int) string {
	return fmt.Sprintf("The user's prompt: %s\n%s",
		record.JSON(evolve.Clip(b.byID[failure.Item].Prompt, chars/3)), evolve.Clip(failure.Trace, chars*2/3))
}
