package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/train"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks/builtin"
	"skillslate/trainer"
)

// offlineMethods has the paper's epochs, and its rates for an adapter.
var offlineMethods = map[string]struct {
	epochs float64
	rates  rates
}{
	"sft": {5, rates{whole: 1e-5, adapter: 1e-4, shipped: 3e-4}},
	"bc":  {2, rates{whole: 1e-5, adapter: 1e-4, shipped: 3e-4}},
	"dpo": {1, rates{whole: 5e-7, adapter: 5e-6, shipped: 1.5e-5}},
}

type sftFlags struct {
	trainingFlags
	suite        suiteFlags
	data         []string
	batch        int
	epochs, beta float64
	allowEval    bool
}

func sftCommand() *cobra.Command {
	f := sftFlags{batch: 16, beta: 0.1, trainingFlags: trainingFlags{checkpointEvery: 50, optimisation: trainer.Optimisation{Cosine: true}}}
	cmd := &cobra.Command{
		Use:   "sft",
		Short: "Fine-tune a model on passed trials, on a file of conversations, or on reading the oracle",
		Long: "The method sft imitates the assistant's messages of --data. bc imitates a first turn that reads the oracle of each of the suite's tasks, " +
			"and dpo prefers that turn to one that reads a misleading skill; a run in --data gives them its own wording of that turn. " +
			"dpo also takes a file of chosen and rejected replies.",
		Example: `  harness eval --split train --protocol all --condition mixed --policy builtin:solution --out runs/teacher
  harness sft --policy hf:Qwen/Qwen3-0.6B --lora 32 --data runs/teacher --out runs/sft
  harness sft --method dpo --policy builtin:sft`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.method, "method", "sft", "sft, bc or dpo")
	flags.StringArrayVar(&f.data, "data", nil, "a run's folder or a JSONL file, as a `PATH`; may be repeated")
	f.register(cmd, "as many as --epochs takes")
	flags.Var(within(&f.epochs, 1e-6, 1e6), "epochs", "passes over the examples (default: 5, or 2 for bc and 1 for dpo)")
	flags.Var(within(&f.batch, 1, 1<<16), "batch", "examples in a step")
	flags.Var(within(&f.beta, 1e-6, 100), "beta", "of dpo")
	flags.BoolVar(&f.optimisation.Muon, "muon", false, "update the layers' matrices by Muon, which suits training from scratch")
	flags.BoolVar(&f.allowEval, "allow-eval-split", false, "learn from a run of the evaluation split, whose scores then say nothing of the model")
	f.suite.register(cmd, builtin.Train)
	cmd.MarkFlagsMutuallyExclusive("steps", "epochs")
	return cmd
}

func (f *sftFlags) run(ctx context.Context) error {
	method, known := offlineMethods[f.method]
	if !known {
		return fmt.Errorf("no method %q: use sft, bc or dpo", f.method)
	} else if f.method == "sft" && len(f.data) == 0 {
		return errors.New("nothing to learn from: give --data a run's folder or a JSONL file")
	}
	start, err := f.open(ctx, f.method == "dpo")
	if err != nil {
		return err
	}
	encoder := &train.Encoder{Format: &start.policy.Format, Pairs: f.method == "dpo"}
	if err := f.gather(encoder, start); err != nil {
		return err
	}
	if left := encoder.TooLong; len(left) > 0 {
		logf("left out %d examples that are longer than the model's context of %d tokens; the first is %s", len(left), start.source.Context, left[0])
	}
	if len(encoder.Examples) == 0 {
		return fmt.Errorf("nothing to learn from: there is no passed trial, and no conversation, that the model's context holds in %s", cmp.Or(strings.Join(f.data, ", "), "the suite"))
	}
	reference, err := start.load()
	if err != nil {
		return err
	}
	if encoder.Longest > start.Longest() {
		return fmt.Errorf("an example of %d tokens will not fit in memory; %s has room for %d", encoder.Longest, start.Device, start.Longest())
	}
	batches := trainer.Batches{Examples: encoder.Examples, Size: min(f.batch, len(encoder.Examples)), Order: trainer.Order{Count: len(encoder.Examples), Seed: f.seed}}
	f.steps = cmp.Or(f.steps, int(min(math.Ceil(cmp.Or(f.epochs, method.epochs)*float64(len(batches.Examples))/float64(batches.Size)), maxSteps)))
	f.optimisation.Rate = cmp.Or(f.optimisation.Rate, start.rate(method.rates))
	settings := map[string]any{"examples": len(batches.Examples), "data": encoder.Digest(), "batch": batches.Size, "muon": f.optimisation.Muon}
	loop := trainer.Loop{Objective: &trainer.Imitation{Model: start.Model, Batches: batches}}
	if encoder.Pairs {
		settings["beta"], loop.Objective = f.beta, &trainer.Preference{Model: start.Model, Reference: reference, Beta: f.beta, Batches: batches}
	}
	var run record.Run
	f.describe(&run, start, settings)
	return f.train(ctx, &run, start, loop)
}

// gather encodes the method's examples.
func (f *sftFlags) gather(encoder *train.Encoder, start trainee) error {
	files, runs, err := f.sources()
	for i := 0; err == nil && i < len(files); i++ {
		err = addFile(encoder, files[i])
	}
	if err != nil || len(files) > 0 && len(runs) == 0 {
		return err
	}
	if f.method == "sft" {
		for i := 0; err == nil && i < len(runs); i++ {
			err = encoder.Add(train.FromRun(runs[i]))
		}
		return err
	}
	suite, err := f.suite.loadForTraining(start.source.Suite)
	if err != nil {
		return err
	}
	selection := train.Selection{Runner: newRunner(suite), Tasks: suite.Tasks()}
	for _, run := range runs {
		if err := selection.Learn(run); err != nil {
			return err
		}
	}
	return encoder.Add(selection.Lessons(encoder.Pairs))
}

func (f *sftFlags) sources() (files []string, runs []*store.Folder, err error) {
	for _, path := range f.data {
		if info, err := os.Stat(path); err != nil {
			return nil, nil, fmt.Errorf("--data: %w", err)
		} else if !info.IsDir() {
			files = append(files, path)
			continue
		}
		found, err := store.OpenAll(path)
		if err != nil {
			return nil, nil, err
		}
		runs = append(runs, found...)
	}
	for _, run := range runs {
		if run.Run.Split == builtin.Eval && !f.allowEval {
			return nil, nil, fmt.Errorf("%s is a run of the evaluation split, and a model that was trained on it could not be scored there; "+
				"make a run with --split train --protocol all, or pass --allow-eval-split", run.Dir)
		}
	}
	return files, runs, nil
}

func addFile(encoder *train.Encoder, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return encoder.Add(train.FromFile(file, path))
}
