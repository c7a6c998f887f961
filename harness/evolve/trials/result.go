package trials

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/evolve"
	"skillslate/results/stats"
)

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
	if result.Validation.Before.Score > 1-evolve.Tolerance {
		result.Notes = append(result.Notes, "Every validation trial was right at the start, so no edit could win. Add cases like those that fail.")
	}
	if result.Diff != "" {
		if err := b.weigh(ctx, session, result); err != nil {
			return nil, err
		}
	}
	return result, result.SaveLike(b.file)
}

// weigh adds the interval of the gain, and names the cases that pay for it: the gate sees only a quarter of them, and only their sum.
func (b *Bench) weigh(ctx context.Context, session *evolve.Session, result *evolve.Result) error {
	old, now := result.Initial, result.Improved
	before, err := session.Evaluate(ctx, b, evolve.Job{Text: old.Text, Items: b.Problem.Train})
	if err != nil {
		return err
	}
	after, err := session.Evaluate(ctx, b, evolve.Job{Text: now.Text, Items: b.Problem.Train})
	if err != nil {
		return err
	}
	tested, cases := b.changes(old.Test, now.Test), b.All()
	result.Gain = new([2]float64(stats.Paired(tested).Interval))
	var worse []string
	for i, change := range slices.Concat(b.changes(before, after), b.changes(old.Validation, now.Validation), tested) {
		if change.Sum < -change.Trials/2 {
			worse = append(worse, cases[i].Name())
		}
	}
	if worse != nil {
		result.Notes = append(result.Notes,
			fmt.Sprintf("Cases that passed with the original and fail with the result: %d (%s).", len(worse), evolve.Clip(strings.Join(worse, ", "), listChars)))
	}
	return nil
}

// changes returns the passes that each case of a part has gained.
func (b *Bench) changes(before, after []evolve.Outcome) []stats.Cluster {
	changes := make([]stats.Cluster, len(before)/b.Repeats)
	for i := range before {
		change := &changes[i%len(changes)] // the items are the cases, over and over
		change.Sum, change.Trials = change.Sum+after[i].Success-before[i].Success, change.Trials+1
	}
	return changes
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
