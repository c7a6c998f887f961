// Package evolve improves a text behind a validation gate. An optimiser model is shown where the text failed on training items,
// and proposes a few edits, which are kept only if the text then does better on items that the optimiser never sees.
//
// Every call is stored as it ends, and all else follows from the calls, so a run resumes by starting again.
package evolve

import (
	"context"

	"skillslate/results/record"
)

// An Item is something that a text is scored on: a record of a log, or a task.
type Item struct {
	ID   string
	Kind string // each kind counts alike in a score, however many items it has
}

// An Outcome is how a text did on one item.
type Outcome struct {
	Item    string  `json:"item"`
	Score   float64 `json:"score"`             // from 0 to 1; below 1 is a failure
	Success float64 `json:"success,omitempty"` // 1 if the item is a task that passed
	// Failures are shown the costliest first, and then the most confident.
	Cost       float64 `json:"cost,omitempty"`
	Confidence float64 `json:"confidence,omitempty"`
	Trace      string  `json:"trace,omitempty"` // a rationale, or what an agent did
	Unparsable bool    `json:"unparsable,omitempty"`
	Tokens     int     `json:"tokens,omitempty"`
}

// A Job is a text to score.
type Job struct {
	Text  string
	Items []Item
	// Round names the luck of a policy that samples. It is the same for both texts of a contest, and 0 but in a rerun.
	Round int
}

// An Evaluator scores texts.
type Evaluator interface {
	// Evaluate calls done as each item ends, in any order and from any goroutine. An outage is an error, never an outcome.
	Evaluate(ctx context.Context, job Job, done func(Outcome) error) error
	// Explain tells the optimiser of a training item that failed, in about so many characters at most.
	Explain(failure Outcome, chars int) string
}

// A Problem is a text to improve, and how to judge it.
type Problem struct {
	Evaluator Evaluator
	// Purpose tells the optimiser what the text is for, and what makes it better.
	Purpose                 string
	Initial                 string
	Train, Validation, Test []Item
	// File returns the whole SKILL.md that has a text in its place.
	File func(text string) string
	// Vet, if set, may tidy a candidate, or refuse it before it is scored. The optimiser is told the reason.
	Vet func(text string) (string, error)
	// Veto, if set, returns a reason to reject a candidate whose score has won, or "".
	Veto func(record.Contest) string
	// Sampled says that outcomes depend on luck, so that a win must be repeated in a rerun of both texts.
	Sampled bool
	// Reserve is how many calls of the budget the caller needs afterwards.
	Reserve int
}

// Options shape a run.
type Options struct {
	Optimiser Model
	MaxTokens int // of its reply
	Epochs    int
	Batch     int // training items in a step
	Steps     int // if not 0, in place of as many as the epochs take
	MaxCalls  int // if not 0, a bound on outcomes and replies together
	MaxChars  int // of the text
	Seed      uint64
	// Ties accepts a candidate with the same score and a lower cost.
	Ties bool
	Logf func(format string, args ...any)
}

// Defaults returns the usual options, without an optimiser or a log.
func Defaults() Options { return Options{MaxTokens: 4096, Epochs: 4, Batch: 40, MaxChars: 8000} }

// A Result is a finished run. It is for the caller to add to Evolved, and then to store it with [Session.Finish].
type Result struct {
	record.Evolved
	File              string
	Initial, Improved Scored
	// Training is the outcomes of training items, in the order of the steps.
	Training []Outcome
}

// Scored is a text's outcomes, in the order of the problem's items.
type Scored struct {
	Text             string
	Validation, Test []Outcome
}
