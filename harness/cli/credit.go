package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"skillslate/harness/spans"
	"skillslate/trainer/credit"
)

// ruleFlags are those of a method that is a user's own program.
type ruleFlags struct{ seconds float64 }

func (r *ruleFlags) register(cmd *cobra.Command) {
	r.seconds = 300
	cmd.Flags().Var(within(&r.seconds, 0.001, 1e6), "rule-timeout", "the `SECONDS` that the program of --method "+credit.ExecPrefix+"COMMAND may take for a batch")
}

func (r ruleFlags) method(name string) (credit.Method, error) {
	if command, isProgram := strings.CutPrefix(name, credit.ExecPrefix); isProgram {
		return credit.Exec(command, time.Duration(r.seconds*float64(time.Second)))
	}
	return credit.MethodNamed(name)
}

type creditFlags struct {
	method, tokenizer string
	rule              ruleFlags
}

func creditCommand() *cobra.Command {
	var f creditFlags
	cmd := &cobra.Command{
		Use:   "credit FILE",
		Short: "Compute token weights and advantages for another trainer's rollouts",
		Long:  "FILE is one batch, with a rollout on each line, or - for standard input. Each gets a line of output.",
		Example: `  harness credit --method skillgate batch.jsonl > credit.jsonl
  harness credit --tokenizer ./Qwen3-8B tokens.jsonl > credit.jsonl`,
		Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().StringVar(&f.method, "method", "skillgate", "one of "+credit.MethodNames())
	cmd.Flags().StringVar(&f.tokenizer, "tokenizer", "", "find the reads in each rollout's token_ids and slate, with the tokenizer in this `DIR`")
	f.rule.register(cmd)
	return cmd
}

func (f creditFlags) run(ctx context.Context, path string) error {
	method, err := f.rule.method(f.method)
	if err != nil {
		return err
	}
	batch, err := f.read(method, path)
	if err != nil {
		return err
	}
	if f.tokenizer != "" && !slices.ContainsFunc(batch, func(r credit.Rollout) bool { return len(r.Reads) > 0 }) {
		logf("found no read in any of the %d rollouts: a read is a <tool_call> that spells the path of a skill in the slate", len(batch))
	}
	credits, err := method.Apply(ctx, batch)
	if err != nil {
		return err
	}
	return credit.Write(os.Stdout, credits)
}

func (f creditFlags) read(method credit.Method, path string) (batch []credit.Rollout, err error) {
	var find credit.Finder
	if f.tokenizer != "" {
		finder, err := spans.NewFinder(os.DirFS(f.tokenizer))
		if err != nil {
			return nil, fmt.Errorf("--tokenizer %s: %w", f.tokenizer, err)
		}
		find = finder.Find
	}
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	if batch, err = method.ReadBatch(file, find); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return batch, nil
}
