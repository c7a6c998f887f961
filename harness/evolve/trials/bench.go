package trials

import (
	"fmt"
	"maps"
	"slices"

	"skillslate/harness/eval"
	"skillslate/harness/evolve"
	"skillslate/results/record"
)

// Settings say how a subject's trials are run.
type Settings struct {
	Runner  *eval.Runner
	Player  *eval.Player
	Repeats int
	Sampled bool // two trials of one case may differ
}

// A Bench is the evaluator of a subject's texts.
type Bench struct {
	Subject
	Split
	Settings
	// Problem is what the optimiser is given.
	Problem evolve.Problem

	byID map[string]item
	file []byte // the user's, as it was at the start
}

// NewBench refuses a file in which the field cannot be changed.
func NewBench(subject Subject, split Split, settings Settings) (b *Bench, err error) {
	b = &Bench{Subject: subject, Split: split, Settings: settings, byID: map[string]item{}}
	if _, err := subject.vet(subject.Text() + "\nMore."); err != nil {
		return nil, fmt.Errorf("%s: %w", subject.Skill.ID, err)
	}
	b.Problem = evolve.Problem{
		Evaluator: b, Purpose: subject.purpose(), Initial: subject.Text(), File: subject.whole, Vet: subject.vet, Veto: veto, Sampled: settings.Sampled,
		Train: b.items(split.Train), Validation: b.items(split.Validation), Test: b.items(split.Test),
		Reserve: (len(split.Test) + 2*len(split.Train)) * settings.Repeats,
	}
	b.file, err = subject.saved()
	return b, err
}

// veto lets no gain on one kind of prompt pay for a loss on the other, or for a loss of success.
func veto(c record.Contest) string {
	fell := func(what string, before, after float64) string {
		return fmt.Sprintf("%s fell from %.1f%% to %.1f%%", what, 100*before, 100*after)
	}
	for _, kind := range slices.Sorted(maps.Keys(c.Before.Kinds)) {
		if before, after := c.Before.Kinds[kind], c.After.Kinds[kind]; after < before-evolve.Tolerance {
			return fell("the share "+kind, before, after)
		}
	}
	if c.After.Success < c.Before.Success-evolve.Tolerance {
		return fell("success", c.Before.Success, c.After.Success)
	}
	return ""
}

// Openings returns a request for each case with the skill as it stands, for a probe.
func (b *Bench) Openings() (requests []eval.Request) {
	for _, c := range b.All() {
		requests = append(requests, b.request(c, b.Skill))
		requests[len(requests)-1].Player = b.Player
	}
	return requests
}
