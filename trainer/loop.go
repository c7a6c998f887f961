// Package trainer has the training loop, and its objectives: imitation, preference and GRPO.
package trainer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer/safetensors"
)

// An Objective adds one step's gradient to its model's. It depends on nothing but the weights and the progress so far,
// which is what lets a run resume bit for bit. A step that it marks as skipped has no gradient.
type Objective interface {
	Gradient(ctx context.Context, done store.Progress) (record.Step, []record.Trial, error)
}

// A Reviewer is an objective that adds to a step's curriculum once the update is made.
type Reviewer interface {
	Review(ctx context.Context, step *record.Step) error
}

// A Loop trains a model into a run folder.
type Loop struct {
	Objective       Objective
	Optimiser       *Optimiser
	Folder          *store.Training
	Steps           int
	CheckpointEvery int
	SaveAs          safetensors.Type
	Watch           Watch
	// Validate, if set, is called after each update of GRPO, and may return nil. Report is told of each step once it is stored.
	Validate func(ctx context.Context, step int) (*record.Behaviour, error)
	Report   func(record.Step)
}

// maxDiverged steps in a row whose gradient is not finite end a run.
const maxDiverged = 3

// Errors that running the same loop again would meet again.
var (
	ErrDiverged   = fmt.Errorf("the gradient was not finite for %d steps in a row; start again with a lower rate", maxDiverged)
	ErrCheckpoint = errors.New("the run cannot be resumed from its checkpoint")
)

// Run goes on from the folder's latest checkpoint, and leaves the model there. If it is stopped, it makes a checkpoint first.
func (l Loop) Run(ctx context.Context) error {
	done, m := l.Folder.Progress, l.Optimiser.model
	if done.Step > 0 {
		if err := errors.Join(l.Optimiser.restore(l.Folder.Latest), l.Watch.restore(l.Folder.Latest)); err != nil {
			return fmt.Errorf("%w: %w; delete %s to go on from the checkpoint before, or else from the start, for which any %s must go too",
				ErrCheckpoint, err, l.Folder.Latest, filepath.Join(l.Folder.Dir, store.ModelDir))
		}
	}
	if err := l.Watch.check(); err != nil {
		return err
	}
	if done.MaxRows == 0 || done.MaxRows > m.Longest() {
		done.MaxRows = m.MaxRows
	}
	m.MaxRows = done.MaxRows
	for diverged := 0; done.Step < l.Steps || done.Unlogged != nil; {
		step, err := l.step(ctx, &done)
		if err != nil {
			return err
		}
		l.Report(step)
		if diverged++; step.Skipped != notFinite {
			diverged = 0
		} else if diverged == maxDiverged {
			return ErrDiverged
		}
	}
	return store.WriteDir(filepath.Join(l.Folder.Dir, store.ModelDir), func(create store.Create) error { return m.Save(l.SaveAs, create) })
}

// step makes the next step, or finishes the last if that was stopped in its validation.
func (l *Loop) step(ctx context.Context, done *store.Progress) (step record.Step, err error) {
	start := time.Now()
	if done.Unlogged == nil {
		step, trials, err := l.Objective.Gradient(ctx, *done)
		if err = cmp.Or(err, l.Watch.check()); err != nil {
			return step, errors.Join(err, l.checkpoint(*done))
		}
		err = l.update(&step, done)
		for i := 0; err == nil && i < len(trials); i++ {
			err = l.Folder.Append(trials[i])
		}
		if err != nil {
			return step, err
		}
		done.Unlogged = &step
	}
	if step = *done.Unlogged; l.Validate != nil {
		if step.Validation, err = l.Validate(ctx, step.Step); err != nil {
			return step, errors.Join(err, l.checkpoint(*done))
		}
	}
	if reviewer, reviews := l.Objective.(Reviewer); reviews {
		if err := reviewer.Review(ctx, &step); err != nil {
			return step, errors.Join(err, l.checkpoint(*done))
		}
	}
	step.Seconds, done.Unlogged, done.Curriculum = time.Since(start).Seconds(), nil, step.Curriculum
	if err = l.Folder.Log(step); err == nil && (done.Step%l.CheckpointEvery == 0 || done.Step == l.Steps) {
		err = l.checkpoint(*done)
	}
	return step, err
}

const notFinite = "the gradient is not finite"

func (l *Loop) update(step *record.Step, done *store.Progress) error {
	if done.Step++; step.Reinforced != nil {
		done.Groups += step.Groups
	}
	if step.Step, step.Rate = done.Step, l.Optimiser.rate(done.Step, l.Steps); step.Skipped != "" {
		return nil
	}
	norm, err := l.Optimiser.Update(step.Rate, done.Updates+1)
	if finite(norm) {
		step.GradientNorm = norm
		done.Updates++
		return err
	}
	// JSON has no NaN.
	if step.Skipped, step.Loss = notFinite, 0; step.Reinforced != nil {
		step.KL, step.RatioGap = 0, 0
	}
	return err
}

func (l *Loop) checkpoint(done store.Progress) error {
	if done.Step == l.Folder.Progress.Step {
		return nil
	}
	return l.Folder.Checkpoint(done, func(create store.Create) error {
		return errors.Join(l.Optimiser.save(create), l.Watch.save(create))
	})
}

// An Order goes through Count things again and again, each time in a new order that its Seed decides.
type Order struct {
	Count int
	Seed  uint64

	epoch    int
	shuffled []int
}

// At returns the n'th thing drawn, and how many times all have been gone through before it.
func (o *Order) At(n int) (index, epoch int) {
	if epoch = n / o.Count; o.shuffled == nil || epoch != o.epoch {
		o.epoch, o.shuffled = epoch, rand.New(rand.NewPCG(o.Seed, uint64(epoch))).Perm(o.Count)
	}
	return o.shuffled[n%o.Count], epoch
}
