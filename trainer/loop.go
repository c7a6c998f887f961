// Package trainer has the training loop, and its objectives: imitation, preference and GRPO.
package trainer

import (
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

// A Loop trains a model into a run folder.
type Loop struct {
	Objective       Objective
	Optimiser       *Optimiser
	Folder          *store.Training
	Steps           int
	CheckpointEvery int
	SaveAs          safetensors.Type
	// Validate, if set, is called after each update, and may add to the step. Report is told of each step once it is stored.
	Validate func(context.Context, *record.Step) error
	Report   func(record.Step)
}

// maxDiverged steps in a row whose gradient is not finite end a run.
const maxDiverged = 3

// Run goes on from the folder's latest checkpoint, and leaves the model there. If it must stop, it makes a checkpoint first.
func (l Loop) Run(ctx context.Context) error {
	done := l.Folder.Progress
	if done.Step > 0 {
		if err := l.Optimiser.restore(l.Folder.Latest); err != nil {
			return err
		}
	}
	for diverged := 0; done.Step < l.Steps; {
		start := time.Now()
		step, trials, err := l.Objective.Gradient(ctx, done)
		if err != nil {
			return errors.Join(err, l.checkpoint(done))
		}
		if err = l.update(&step, &done); err == nil && l.Validate != nil {
			err = l.Validate(ctx, &step)
		}
		if step.Seconds = time.Since(start).Seconds(); err == nil {
			err = l.Folder.Log(step, trials)
		}
		if err == nil && (done.Step%l.CheckpointEvery == 0 || done.Step == l.Steps) {
			err = l.checkpoint(done)
		}
		if err != nil {
			return err
		}
		l.Report(step)
		if diverged++; step.Skipped != notFinite {
			diverged = 0
		} else if diverged == maxDiverged {
			return fmt.Errorf("the gradient was not finite for %d steps in a row; a lower rate may help", maxDiverged)
		}
	}
	return store.WriteDir(filepath.Join(l.Folder.Dir, store.ModelDir), func(create store.Create) error {
		return l.Optimiser.model.Save(l.SaveAs, create)
	})
}

const notFinite = "the gradient is not finite"

func (l Loop) update(step *record.Step, done *store.Progress) error {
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

func (l Loop) checkpoint(done store.Progress) error {
	if done.Step == l.Folder.Progress.Step {
		return nil
	}
	return l.Folder.Checkpoint(done, l.Optimiser.save)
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
