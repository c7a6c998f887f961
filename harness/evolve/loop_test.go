package evolve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

// A wordList passes each item whose id, less its first letter, is a word of the text.
type wordList struct{ calls, failAt int }

var errOutage = errors.New("down")

func (w *wordList) Evaluate(_ context.Context, job Job, done func(Outcome) error) error {
	for _, item := range job.Items {
		if w.calls++; w.calls == w.failAt {
			return errOutage
		}
		outcome := Outcome{Item: item.ID, Tokens: 1}
		if slices.Contains(strings.Fields(job.Text), item.ID[1:]) {
			outcome.Score = 1
		}
		if err := done(outcome); err != nil {
			return err
		}
	}
	return nil
}

func (*wordList) Explain(failure Outcome, _ int) string { return failure.Item }

// A script is an optimiser that appends a word at each step, or gives a reply that starts with "!" as it is.
type script struct {
	words []string
	asked []Question
}

func (s *script) model(_ context.Context, q Question) (Reply, error) {
	s.asked = append(s.asked, q)
	word := s.words[q.Seed-1]
	if !strings.HasPrefix(word, "!") {
		word = `{"edits":[{"op":"append","content":"` + word + `"}]}`
	}
	return Reply{Text: word, Tokens: 100}, nil
}

func (s *script) run(t *testing.T, dir string, evaluator Evaluator, maxCalls int) (*Result, []record.EvolutionStep, error) {
	t.Helper()
	options := Defaults()
	options.Optimiser, options.Steps, options.MaxCalls, options.Logf = s.model, len(s.words), maxCalls, t.Logf
	session, err := Begin(dir, &record.Run{Format: record.Format, Policies: []record.Policy{{}}, Evolution: &record.Evolution{}}, options)
	if err != nil {
		t.Fatal(err)
	}
	part := func(letter string) []Item { return []Item{{ID: letter + "1"}, {ID: letter + "2"}, {ID: letter + "3"}} }
	result, runErr := session.Optimise(t.Context(), Problem{
		Evaluator: evaluator, Initial: "start\n", Train: part("t"), Validation: part("v"), Test: part("x"), File: func(text string) string { return text },
		Vet: func(text string) (string, error) {
			if strings.Contains(text, "banned") {
				return "", errors.New("it has a banned word")
			}
			return text, nil
		},
	})
	steps, err := session.Folder.EvolutionSteps(nil)
	if err := errors.Join(err, session.Close()); err != nil {
		t.Fatal(err)
	}
	return result, steps, runErr
}

func TestWhatEachStepCosts(t *testing.T) {
	optimiser := &script{words: []string{"idle", "idle", "!No.", "banned", " ", "1", "2 3", "unasked"}}
	result, steps, err := optimiser.run(t, t.TempDir(), &wordList{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		"rejected 7 validation went from 0.0% to 0.0%", "rejected 1 that text has been scored already", "rejected 1 the reply is not a JSON object",
		"rejected 1 it has a banned word", "rejected 1 the edits changed nothing", "accepted 4 validation went from 0.0% to 33.3%",
		"accepted 7 validation went from 33.3% to 100.0%", "skipped 3 no training item failed",
	} {
		if got := fmt.Sprintf("%s %d %s", steps[i].Decision, steps[i].Calls, steps[i].Reason); !strings.HasPrefix(got, want) {
			t.Errorf("step %d: %s", i+1, got)
		}
	}
	if result.File != "start\n1\n2 3\n" || result.Test.Before.Score != 0 || result.Test.After.Score != 1 || !strings.HasSuffix(result.Diff, " start\n+1\n+2 3\n") {
		t.Errorf("%+v", result)
	}
}

func TestEightRejectionsAreRememberedAndEndARun(t *testing.T) {
	optimiser := &script{words: strings.Fields("a b c 1 d e f g h i j k unasked")}
	result, steps, err := optimiser.run(t, t.TempDir(), &wordList{}, 0)
	if err != nil || len(steps) != 12 || !strings.Contains(result.Stop, "in a row") {
		t.Fatal(result, len(steps), err)
	}
	last := optimiser.asked[11].User
	if strings.Count(last, "Rejected at") != 8 || strings.Contains(last, `"b"`) || !strings.Contains(last, `"c"`) {
		t.Error(last)
	}
}

func TestTheWorstFailuresAreShown(t *testing.T) {
	outcomes := []Outcome{{Item: "right", Score: 1}, {Item: "d", Cost: 1, Confidence: 1}, {Item: "c", Cost: 2}, {Item: "b", Cost: 2}, {Item: "z", Cost: 2, Confidence: 0.9}}
	var got string
	for _, failure := range worstFailures(append(outcomes, slices.Repeat([]Outcome{{Item: "."}}, 9)...)) {
		got += failure.Item
	}
	if got != "zbcd...." {
		t.Error(got)
	}
}

func TestTheBudgetHoldsWhereverAnOutageFalls(t *testing.T) {
	const budget = 25
	words := strings.Fields("a 1 b 2 3")
	whole, wholeOptimiser := &wordList{}, &script{words: words}
	want, wantSteps, err := wholeOptimiser.run(t, t.TempDir(), whole, budget)
	if err != nil || whole.calls+len(wholeOptimiser.asked) > budget || len(wantSteps) != 2 || !strings.Contains(want.Stop, "budget") {
		t.Fatal(want, wantSteps, err)
	}
	for failAt := 1; failAt <= whole.calls; failAt++ {
		t.Run(fmt.Sprint(failAt), func(t *testing.T) {
			t.Parallel()
			dir, evaluator, optimiser := t.TempDir(), &wordList{failAt: failAt}, &script{words: words}
			if _, _, err := optimiser.run(t, dir, evaluator, budget); !errors.Is(err, errOutage) {
				t.Fatal(err)
			}
			got, steps, err := optimiser.run(t, dir, evaluator, budget)
			if err != nil || record.JSON([]any{got, steps}) != record.JSON([]any{want, wantSteps}) ||
				evaluator.calls != whole.calls+1 || len(optimiser.asked) != len(wholeOptimiser.asked) {
				t.Errorf("%d calls, %v, %+v", evaluator.calls, err, steps)
			}
		})
	}
	if _, _, err := (&script{words: words}).run(t, t.TempDir(), &wordList{}, 15); !errors.Is(err, policy.ErrRefused) {
		t.Errorf("a budget with no room for a step: %v", err)
	}
}
