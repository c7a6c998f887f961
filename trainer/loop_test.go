package trainer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
	"skillslate/trainer/safetensors"
)

// A drilled objective imitates one sequence, and has steps that can be validated.
type drilled struct{ Imitation }

func (d *drilled) Gradient(ctx context.Context, done store.Progress) (record.Step, []record.Trial, error) {
	step, _, err := d.Imitation.Gradient(ctx, done)
	step.Reinforced = &record.Reinforced{}
	return step, nil, err
}

func TestAnEditedFileStopsARunBeforeItsUpdate(t *testing.T) {
	dir, rule := t.TempDir(), filepath.Join(t.TempDir(), "rule.py")
	write := func(text string) { Must(0, os.WriteFile(rule, []byte(text), 0o644))(t) }
	run := func(steps int, watch Watch) (done int, err error) {
		loop := newLoop(t, dir)
		defer loop.Folder.Close()
		loop.Steps, loop.Watch, loop.Report = steps, watch, func(step record.Step) {
			if step.Step == 3 {
				write("second")
			}
		}
		err = loop.Run(t.Context())
		return loop.Folder.Progress.Step, err
	}
	write("first")
	watching := Watch{Files: []string{rule}}
	for i, c := range []struct {
		watch       Watch
		steps, done int
	}{
		{Watch{}, 1, 1},  // its checkpoint has no hashes
		{watching, 6, 3}, // the edit comes during the run
		{watching, 6, 3}, // and is remembered
		{Watch{Files: watching.Files, MayChange: true}, 4, 4},
		{watching, 6, 6},
	} {
		if done, err := run(c.steps, c.watch); done != c.done || errors.Is(err, ErrEdited) != (done < c.steps) {
			t.Errorf("run %d ended at step %d with %v", i+1, done, err)
		}
	}
}

func newLoop(t *testing.T, dir string) Loop {
	m, examples := smallModel(t, 0), []Example{{Chosen: []model.Sequence{{Tokens: []int32{1, 2}, Targets: []int{1}}}}}
	return Loop{
		Objective: &drilled{Imitation{m, Batches{examples, 1, Order{Count: 1}}}}, Optimiser: NewOptimiser(m, Optimisation{Rate: 0.01}),
		Folder: Must(store.BeginTraining(dir, &record.Run{Format: 1, Training: &record.Training{}, Policies: make([]record.Policy, 1)}))(t),
		Steps:  6, CheckpointEvery: 2, SaveAs: safetensors.F32,
	}
}

func TestAStopInValidationLosesNothingAndKeptCheckpointsStay(t *testing.T) {
	stopped := errors.New("stopped")
	run := func(dir string, keep bool, stopAt int) (reported []int, trained []float32, err error) {
		loop := newLoop(t, dir)
		defer loop.Folder.Close()
		loop.Folder.KeepAll, loop.Report = keep, func(step record.Step) { reported = append(reported, step.Validation.Trials) }
		loop.Validate = func(_ context.Context, step int) (*record.Behaviour, error) {
			if step == stopAt {
				return nil, stopped
			}
			return &record.Behaviour{Trials: step}, nil
		}
		err = loop.Run(t.Context())
		return reported, weights(t, loop.Optimiser.model), err
	}
	_, want, _ := run(t.TempDir(), false, 0)
	dir := t.TempDir()
	if first, _, err := run(dir, true, 3); !errors.Is(err, stopped) || !slices.Equal(first, []int{1, 2}) {
		t.Fatal(first, err)
	}
	if rest, got, err := run(dir, false, 0); err != nil || !slices.Equal(rest, []int{3, 4, 5, 6}) || !slices.Equal(got, want) {
		t.Errorf("%v, %v, or other weights", rest, err)
	}
	if left := fmt.Sprint(Must(os.ReadDir(filepath.Join(dir, "checkpoints")))(t)); left != "[d step-00000002/ d step-00000003/ d step-00000006/]" {
		t.Error(left)
	}
}
