package evolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks/skill"
)

const (
	shownFailures = 8
	remembered    = 8 // rejections
	patience      = 8 // rejections in a row
)

// A climb is a run of the optimiser, under way.
type climb struct {
	*Session
	Problem
	result   Result
	scored   map[string]bool // texts
	rejected []record.EvolutionStep
}

// Optimise improves a problem's text, and then scores the initial and the improved one on the test part.
func (s *Session) Optimise(ctx context.Context, p Problem) (*Result, error) {
	plan, err := s.Plan(p, s.calls)
	if err != nil {
		return nil, err
	}
	s.Logf("at most %d steps and %d calls", plan.Steps, plan.Calls)
	c := &climb{Session: s, Problem: p, scored: map[string]bool{p.Initial: true}}
	start := Scored{Text: p.Initial}
	if start.Validation, err = c.score(ctx, p.Initial, p.Validation, 0); err != nil {
		return nil, err
	}
	c.result.Initial, c.result.Improved = start, start
	if c.result.Stop, err = c.takeSteps(ctx, plan); err != nil {
		return nil, err
	}
	return c.test(ctx)
}

func (c *climb) score(ctx context.Context, text string, items []Item, round int) ([]Outcome, error) {
	return c.Evaluate(ctx, c.Evaluator, Job{text, items, round})
}

// takeSteps returns why it stopped.
func (c *climb) takeSteps(ctx context.Context, plan Plan) (string, error) {
	inARow := 0
	for step, batch := range c.schedule(c.Train, plan.Steps) {
		if c.MaxCalls > 0 && c.calls+plan.EachStep+plan.End > c.MaxCalls {
			return "the call budget has no room for another step", nil
		}
		calls, tokens := c.calls, c.tokens
		if err := c.takeStep(ctx, &step, batch); err != nil {
			return "", err
		}
		step.Calls, step.Tokens = c.calls-calls, c.tokens-tokens
		if err := c.Folder.Log(step); err != nil {
			return "", err
		}
		c.Logf("step %d/%d: %s: %s", step.Step, plan.Steps, step.Decision, step.Reason)
		switch step.Decision {
		case record.Accepted:
			inARow = 0
		case record.Rejected:
			c.rejected = append(c.rejected[max(len(c.rejected)+1-remembered, 0):], step)
			if inARow++; inARow == patience {
				return fmt.Sprintf("%d steps in a row were rejected", patience), nil
			}
		}
	}
	return "the last step was taken", nil
}

func (c *climb) takeStep(ctx context.Context, step *record.EvolutionStep, batch []Item) error {
	current := c.result.Improved.Text
	outcomes, err := c.score(ctx, current, batch, 0)
	if err != nil {
		return err
	}
	c.result.Training = append(c.result.Training, outcomes...)
	failures := worstFailures(outcomes)
	if len(failures) == 0 {
		step.Reason = "no training item failed"
	} else if len(worstFailures(c.result.Improved.Validation)) == 0 {
		step.Reason = "no validation item fails, so no edit could win"
	}
	if step.Reason != "" {
		step.Current, step.Decision = store.Hash(current), record.Skipped
		return nil
	}
	for _, failure := range failures {
		step.Failures = append(step.Failures, failure.Item)
	}
	step.Decision = record.Rejected
	candidate, err := c.Propose(ctx, Brief{c.Purpose, current, func(chars int) string { return evidence(c.Evaluator, failures, c.rejected, chars) }}, step)
	if err != nil || step.Reason != "" {
		return err
	}
	candidate, step.Reason = c.vet(candidate)
	step.Candidate, step.Diff = store.Hash(candidate), Diff(c.File(current), c.File(candidate))
	if step.Reason != "" {
		return nil
	}
	return c.judge(ctx, step, candidate)
}

func worstFailures(outcomes []Outcome) []Outcome {
	failures := slices.DeleteFunc(slices.Clone(outcomes), func(o Outcome) bool { return o.Score >= 1 })
	slices.SortFunc(failures, func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Confidence, a.Confidence), strings.Compare(a.Item, b.Item))
	})
	return failures[:min(len(failures), shownFailures)]
}

// vet returns a candidate as it will be scored, or with a reason not to score it.
func (c *climb) vet(candidate string) (_, objection string) {
	if c.Vet != nil && candidate != c.result.Improved.Text {
		tidy, err := c.Vet(candidate)
		if err != nil {
			return candidate, err.Error()
		}
		candidate = tidy
	}
	switch {
	case candidate == c.result.Improved.Text:
		objection = "the edits changed nothing"
	case strings.TrimSpace(candidate) == "":
		objection = "the edits left no text"
	case c.scored[candidate]:
		objection = "that text has been scored already"
	}
	return candidate, objection
}

// judge puts a candidate to the gate, and makes it the current text if it passes.
func (c *climb) judge(ctx context.Context, step *record.EvolutionStep, candidate string) error {
	items := c.Validation
	outcomes, err := c.score(ctx, candidate, items, 0)
	if err != nil {
		return err
	}
	c.scored[candidate], step.Validation = true, Compare(items, c.result.Improved.Validation, outcomes)
	var passed bool
	if passed, step.Reason = gate(*step.Validation, c.Ties, c.Veto); passed && c.Sampled {
		before, after, err := c.scoreBoth(ctx, c.result.Improved.Text, candidate, items, step.Step)
		if err != nil {
			return err
		}
		var again string
		step.Rerun = Compare(items, before, after)
		passed, again = gate(*step.Rerun, c.Ties, c.Veto)
		step.Reason += "; in a rerun, " + again
	}
	if passed {
		step.Decision, c.result.Improved = record.Accepted, Scored{Text: candidate, Validation: outcomes}
	}
	return nil
}

func (c *climb) scoreBoth(ctx context.Context, first, second string, items []Item, round int) (before, after []Outcome, err error) {
	if before, err = c.score(ctx, first, items, round); err == nil {
		after, err = c.score(ctx, second, items, round)
	}
	return before, after, err
}

func (c *climb) test(ctx context.Context) (_ *Result, err error) {
	r, p := &c.result, c.Problem
	if r.Initial.Test, r.Improved.Test, err = c.scoreBoth(ctx, r.Initial.Text, r.Improved.Text, p.Test, 0); err != nil {
		return nil, err
	}
	r.Validation, r.Test = Compare(p.Validation, r.Initial.Validation, r.Improved.Validation), Compare(p.Test, r.Initial.Test, r.Improved.Test)
	r.SetFile(p.File(p.Initial), p.File(r.Improved.Text))
	return r, nil
}

// SetFile enters the evolved file, and how it differs from the initial one.
func (r *Result) SetFile(initial, evolved string) {
	r.File, r.Diff, r.TokensAdded = evolved, Diff(initial, evolved), policy.EstimateTokens(evolved)-policy.EstimateTokens(initial)
}

// SaveLike gives the evolved file the encoding and the line ends of the user's, so that the diff applies to that.
func (r *Result) SaveLike(own []byte) error {
	file, err := skill.EncodeLike(own, r.File)
	if r.File = string(file); utf8.Valid(file) {
		r.Diff = Diff(string(own), r.File)
	}
	return err
}
