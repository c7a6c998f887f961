package evolve

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
	"unicode/utf8"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

// A Plan is the most that a run can take. Calls that are stored, and texts that come twice, make it less.
type Plan struct {
	Steps    int `json:"steps"`
	Start    int `json:"calls_before_the_steps"`
	EachStep int `json:"calls_in_a_step"`
	End      int `json:"calls_after_the_steps"`
	Calls    int `json:"calls"`
}

// Plan checks that a problem can be run within the options, when so many calls have been made for it already.
func (o Options) Plan(p Problem, spent int) (Plan, error) {
	if len(p.Train) == 0 || len(p.Validation) == 0 || len(p.Test) == 0 {
		return Plan{}, policy.Refusef("too few items to split: train has %d, validation %d and test %d", len(p.Train), len(p.Validation), len(p.Test))
	}
	plan := Plan{
		Steps: cmp.Or(o.Steps, o.Epochs*((len(p.Train)+o.Batch-1)/o.Batch)), Start: spent + len(p.Validation),
		EachStep: min(o.Batch, len(p.Train)) + 1 + len(p.Validation), End: 2*len(p.Test) + p.Reserve,
	}
	if p.Sampled {
		plan.EachStep += 2 * len(p.Validation)
	}
	plan.Calls = plan.Start + plan.Steps*plan.EachStep + plan.End
	if least := plan.Start + plan.EachStep + plan.End; o.MaxCalls > 0 && o.MaxCalls < least {
		return plan, policy.Refusef("--max-calls %d is too few: one step and the test can take %d", o.MaxCalls, least)
	}
	plan.Calls = min(plan.Calls, cmp.Or(o.MaxCalls, plan.Calls))
	return plan, o.CheckLength(p.Initial)
}

// CheckLength refuses a text that is too long to start from.
func (o Options) CheckLength(text string) error {
	if chars := utf8.RuneCountInString(text); chars > o.MaxChars {
		return policy.Refusef("the text has %d characters, and the limit is %d; raise --max-chars", chars, o.MaxChars)
	}
	return nil
}

// schedule yields each step as it starts, and its training items. Each epoch shuffles them anew.
func (o Options) schedule(train []Item, steps int) iter.Seq2[record.EvolutionStep, []Item] {
	return func(yield func(record.EvolutionStep, []Item) bool) {
		random, order := rand.New(rand.NewPCG(o.Seed, 0)), slices.Clone(train)
		for step := 1; ; {
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			for batch := range slices.Chunk(order, o.Batch) {
				if step > steps || !yield(record.EvolutionStep{Step: step, MaxEdits: editBudget(step, steps)}, batch) {
					return
				}
				step++
			}
		}
	}
}
