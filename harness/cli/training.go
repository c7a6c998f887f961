package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/results/table"
	"skillslate/trainer"
	"skillslate/trainer/model"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/shipped"
)

const maxSteps = 10_000_000

var saveTypes = map[string]safetensors.Type{"float32": safetensors.F32, "bfloat16": safetensors.BF16}

// trainingFlags are those that sft and train share.
type trainingFlags struct {
	device deviceFlags
	shape  promptFlags
	view   view

	policy, method, out, saveType string
	steps, rank, checkpointEvery  int
	alpha, activations            float64
	seed                          uint64
	keepCheckpoints               bool
	optimisation                  trainer.Optimisation
}

func (t *trainingFlags) register(cmd *cobra.Command, defaultSteps string) {
	flags := cmd.Flags()
	flags.StringVar(&t.policy, "policy", shipped.Start, "the model to start from: "+localPolicies)
	flags.StringVar(&t.out, "out", "", "the run's `DIR`; the same command resumes it (default: a new one under runs/)")
	flags.Var(within(&t.steps, 1, maxSteps), "steps", "updates of the weights (default: "+defaultSteps+")")
	flags.Var(within(&t.rank, 0, model.MaxRank), "lora", "train a LoRA adapter of this `RANK` on every projection, and not all the weights")
	flags.Var(within(&t.alpha, 1e-3, 1e6), "lora-alpha", "scales the adapter by this over its rank (default: twice the rank)")
	flags.Var(within(&t.optimisation.Rate, 1e-12, 1), "rate", "the learning rate (default: by method and model)")
	flags.Var(within(&t.optimisation.Decay, 0, 10), "weight-decay", "of matrices, as a share of the rate")
	flags.Var(within(&t.activations, 1e-6, 1e6), "activations", "keep this many `GB` for the backward pass; more is faster, and changes no result (default: 0.8 or the weights' size, and on a GPU what is free)")
	flags.Uint64Var(&t.seed, "seed", 0, "of the data's order, of sampling, and of a new adapter")
	t.checkpointEvery = cmp.Or(t.checkpointEvery, 10)
	flags.Var(within(&t.checkpointEvery, 1, maxSteps), "checkpoint-every", "`N` steps; there is also one at the end, and on Ctrl-C")
	flags.BoolVar(&t.keepCheckpoints, "keep-checkpoints", false, "keep them all, and not only the latest")
	flags.StringVar(&t.saveType, "save-type", "float32", "of the final model; bfloat16 is half the size, and rounds small updates away")
	t.device.register(cmd)
	t.shape.register(cmd)
	t.view.register(cmd, "")
}

// A trainee is a model on its way to being trained.
type trainee struct {
	*localModel
	finder finder
}

// open reads all of the start but its weights, so that the other inputs can be checked before they are loaded.
func (t *trainingFlags) open(ctx context.Context, withReference bool) (_ trainee, err error) {
	if saveTypes[t.saveType] == "" {
		return trainee{}, fmt.Errorf("--save-type is float32 or bfloat16, not %q", t.saveType)
	}
	options := model.Options{Train: true, Reference: withReference, Rank: t.rank, Alpha: cmp.Or(t.alpha, 2*float64(t.rank)), Seed: t.seed}
	options.MaxTape = int64(t.activations * 1e9)
	start := trainee{finder: finder{ctx: ctx, options: options}}
	t.device.announced = true
	if start.finder.device, err = t.device.open(); err != nil {
		return start, err
	}
	if start.localModel, err = start.finder.openModel(t.policy, t.shape); errors.Is(err, errNoModel) {
		return start, fmt.Errorf("cannot train %q: use %s", withoutAddress(t.policy), localPolicies)
	} else if err != nil {
		return start, err
	}
	switch own := start.source.Rank(); {
	case own > 0 && (t.rank > 0 && t.rank != own || t.alpha > 0):
		err = fmt.Errorf("%s is an adapter of rank %d, and training goes on with that one; leave out --lora and --lora-alpha", t.policy, own)
	case t.rank == 0 && t.alpha > 0:
		err = errors.New("--lora-alpha goes with --lora")
	default:
		err = start.source.Fits(start.finder.device, options)
	}
	return start, err
}

// load reads the weights, and returns a frozen copy of them if one was asked for.
func (start trainee) load() (reference *model.Model, err error) {
	if err := start.finder.load(start.localModel); err != nil || !start.finder.options.Reference {
		return nil, err
	}
	return start.Frozen()
}

// rates are a method's default learning rates.
type rates struct{ whole, adapter, shipped float64 }

func (start trainee) rate(r rates) float64 {
	switch {
	case start.source.Suite != "":
		return r.shipped
	case start.source.Rank() > 0 || start.finder.options.Rank > 0:
		return r.adapter
	}
	return r.whole
}

// describe completes run.json with all that decides the weights. Under a constant rate the number of steps does not, so a run can be extended.
func (t *trainingFlags) describe(run *record.Run, start trainee, own map[string]any) {
	all := map[string]any{
		"rate": t.optimisation.Rate, "weight-decay": t.optimisation.Decay, "lora": start.finder.options.Rank, "lora-alpha": start.finder.options.Alpha,
	}
	if maps.Copy(all, own); t.optimisation.Cosine {
		all["steps"] = t.steps
	}
	run.Format, run.Settings.Seed, run.Shard = record.Format, t.seed, record.Shard{Count: 1}
	run.Policies = []record.Policy{{Name: t.policy, Settings: start.settings(t.device)}}
	run.Training = &record.Training{Method: t.method, Settings: map[string]string{}}
	for name, value := range all {
		run.Training.Settings[name] = fmt.Sprint(value)
	}
}

// train runs the loop into the run's folder, and prints how it went.
func (t *trainingFlags) train(ctx context.Context, run *record.Run, start trainee, loop trainer.Loop) (err error) {
	if t.out == "" {
		if t.out, err = store.NewDir("runs", time.Now()); err != nil {
			return err
		}
	}
	folder, err := store.BeginTraining(t.out, run)
	if err != nil {
		return err
	}
	switch done := folder.Progress.Step; {
	case done > t.steps:
		return errors.Join(fmt.Errorf("%s has had %d steps already, which is more than --steps %d", t.out, done, t.steps), folder.Close())
	case done > 0:
		logf("resuming %s on %s: %d of %d steps are done", t.out, start.Device, done, t.steps)
	default:
		logf("training %s by %s on %s: %d steps into %s", t.policy, t.method, start.Device, t.steps, t.out)
	}
	folder.KeepAll = t.keepCheckpoints
	loop.Optimiser, loop.Folder = trainer.NewOptimiser(start.Model, t.optimisation), folder
	loop.Steps, loop.CheckpointEvery, loop.SaveAs = t.steps, t.checkpointEvery, saveTypes[t.saveType]
	loop.Report = (&stepLog{steps: t.steps}).add
	switch err := errors.Join(loop.Run(ctx), folder.Close()); {
	case errors.Is(err, trainer.ErrEdited):
		return fmt.Errorf("%w, which would mix two rules; put the file back, use another --out, or pass --allow-rule-edits to go on from step %d", err, folder.Progress.Step)
	case errors.Is(err, trainer.ErrDiverged), errors.Is(err, trainer.ErrCheckpoint):
		return err
	case err != nil:
		return exit{statusNotRun, fmt.Errorf("%w; to go on from step %d, run the same command with --out %s", err, folder.Progress.Step, t.out)}
	}
	steps, err := folder.AllSteps()
	if err != nil {
		return err
	}
	return table.WriteTraining(os.Stdout, run, steps, filepath.Join(t.out, store.ModelDir), t.view.format)
}
