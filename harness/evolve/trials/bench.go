package trials

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"skillslate/harness/eval"
	"skillslate/harness/evolve"
	"skillslate/results/record"
	"skillslate/results/stats"
	"skillslate/tasks/skill"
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
		Train: b.items(split.Train), Validation: b.items(split.Validation), Test: b.items(split.Test), Reserve: len(split.Test) * settings.Repeats,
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

// Evolve runs the optimiser, and then scores the test part without the skill too.
func (b *Bench) Evolve(ctx context.Context, session *evolve.Session) (*evolve.Result, error) {
	result, err := session.Optimise(ctx, b.Problem)
	if err != nil {
		return nil, err
	}
	without, err := session.Evaluate(ctx, b, evolve.Job{Text: withheld, Items: b.Problem.Test})
	if err != nil {
		return nil, err
	}
	result.NoSkill, result.Notes = new(evolve.Measure(b.Problem.Test, without)), []string{b.Census()}
	if result.Diff != "" {
		result.Gain = b.gain(result.Initial.Test, result.Improved.Test)
	}
	file, err := skill.EncodeLike(b.file, result.File)
	if result.File = string(file); utf8.Valid(file) { // so that the diff applies to the user's own line ends
		result.Diff = evolve.Diff(string(b.file), result.File)
	}
	return result, err
}

// gain is the interval of the change in success, paired over the test's cases.
func (b *Bench) gain(before, after []evolve.Outcome) *[2]float64 {
	changes := make([]stats.Cluster, len(b.Test))
	for i := range before {
		change := &changes[i%len(changes)] // the items are the cases, over and over
		change.Sum, change.Trials = change.Sum+after[i].Success-before[i].Success, change.Trials+1
	}
	return new([2]float64(stats.Paired(changes).Interval))
}

// Census says how the cases were split.
func (b *Bench) Census() string {
	counts := func(wants bool) string {
		count := func(cases []Case) int {
			return len(slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return c.Wants != wants }))
		}
		return fmt.Sprintf("%d, %d and %d", count(b.Train), count(b.Validation), count(b.Test))
	}
	text := fmt.Sprintf("Cases in train, validation and test: %s that want %s", counts(true), b.Skill.ID)
	if b.Field == Description {
		text += ", and " + counts(false) + " that do not"
	}
	return fmt.Sprintf("%s. Trials of each: %d.", text, b.Repeats)
}
