package feedback

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/pool"

	"skillslate/harness/evolve"
	"skillslate/harness/policy/local"
)

// A Predictor tells whether the answers of records resolved their requests.
type Predictor interface {
	// Instruction is what follows the skill in the system message.
	Instruction() string
	predict(ctx context.Context, skill string, records []*Record, done func(evolve.Outcome) error) error
}

// The costs of the two mistakes: a user who is wrongly thought content is the worse.
const falseResolvedCost, falseUnresolvedCost = 2, 1

// outcome marks a verdict. One without either label is wrong.
func (r *Record) outcome(v verdict, tokens int) evolve.Outcome {
	o := evolve.Outcome{Item: r.ID, Confidence: v.Confidence, Trace: v.Rationale, Tokens: tokens}
	switch o.Unparsable = v.Label != Resolved && v.Label != Unresolved; {
	case v.Label == r.Label:
		o.Score = 1
	case r.Label == Unresolved:
		o.Cost = falseResolvedCost
	default:
		o.Cost = falseUnresolvedCost
	}
	return o
}

// A Reasoner has a model give a rationale, and then a label.
type Reasoner struct {
	Model           evolve.Model
	MaxTokens, Jobs int
}

// Instruction implements [Predictor].
func (Reasoner) Instruction() string { return jsonInstruction }

// Probe is a question of its kind that holds no data.
func (p Reasoner) Probe() evolve.Question {
	return verdictQuestion("This is a test.", "Reply with any label.", p.MaxTokens, Resolved, Unresolved)
}

func (p Reasoner) predict(ctx context.Context, skill string, records []*Record, done func(evolve.Outcome) error) error {
	return forEach(ctx, p.Jobs, records, func(ctx context.Context, r *Record) error {
		reply, err := evolve.Fit(recordChars, func(chars int) (evolve.Reply, error) {
			return p.Model(ctx, verdictQuestion(withSkill(skill, jsonInstruction), r.render(chars), p.MaxTokens, Resolved, Unresolved))
		})
		if err != nil {
			return err
		}
		return done(r.outcome(parseVerdict(reply.Text), reply.Tokens))
	})
}

// forEach works on some records at once, until the first error.
func forEach(ctx context.Context, jobs int, records []*Record, work func(context.Context, *Record) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	workers := pool.New().WithMaxGoroutines(jobs)
	for i := 0; i < len(records) && ctx.Err() == nil; i++ {
		workers.Go(func() {
			if err := work(ctx, records[i]); err != nil {
				stop(records[i].blame(err))
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

func (r *Record) blame(err error) error { return fmt.Errorf("record %s: %w", r.ID, err) }

// A Weigher compares a local model's log-probabilities of the two labels. It gives no rationales.
type Weigher struct{ local.Chooser }

// weighedAtOnce is enough records to share the skill's tokens among, and few enough to lose to a kill.
const weighedAtOnce = 32

// Instruction implements [Predictor].
func (Weigher) Instruction() string { return sentenceInstruction }

func (p Weigher) predict(ctx context.Context, skill string, records []*Record, done func(evolve.Outcome) error) error {
	// The turns of a conversation share their history too.
	records = slices.SortedStableFunc(slices.Values(records), func(a, b *Record) int { return strings.Compare(a.Conversation, b.Conversation) })
	for some := range slices.Chunk(records, weighedAtOnce) {
		choices := make([]local.Choice, len(some))
		for i, r := range some {
			var err error
			if choices[i], err = p.choice(skill, r.Turn); err != nil {
				return r.blame(err)
			}
		}
		logProbs, err := p.Weigh(ctx, choices)
		for i := 0; err == nil && i < len(some); i++ {
			err = done(some[i].outcome(verdictOfOdds(logProbs[i][0]-logProbs[i][1]), choices[i].Tokens))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p Weigher) choice(skill string, t Turn) (local.Choice, error) {
	return evolve.Fit(recordChars, func(chars int) (local.Choice, error) {
		var q evolve.Question
		q.System, q.User = withSkill(skill, sentenceInstruction), t.render(chars)
		return p.Choice(q.Messages(), verdictOpening, " "+string(Resolved), " "+string(Unresolved))
	})
}

// verdictOfOdds takes the log-odds of resolved.
func verdictOfOdds(logOdds float64) verdict {
	v := verdict{Label: Unresolved, Confidence: 1 / (1 + math.Exp(-math.Abs(logOdds)))}
	if logOdds > 0 {
		v.Label = Resolved
	}
	return v
}
