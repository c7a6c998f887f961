package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"skillslate/harness/agent"
	"skillslate/harness/policy/wire"
	"skillslate/results/export"
	"skillslate/results/record"
	"skillslate/results/store"
)

func exportCommand() *cobra.Command {
	var withReasoning bool
	chat := exportFormat("chat", "Write the trials that passed as chat JSONL, for fine-tuning", "a new `FILE`", "chats.jsonl", []string{string(record.Passed)},
		intoNewFile(func(ctx context.Context, w io.Writer, trials export.Selection) error {
			return writeChat(ctx, w, trials, withReasoning)
		}))
	chat.Flags().BoolVar(&withReasoning, "reasoning", false, "keep each reply's reasoning, as reasoning_content")
	return group("export", "Write runs' trials for other programs",
		exportFormat("atif", "Write each trial as an ATIF trajectory, Harbor's format", "a new or empty `DIR`", "trajectories", nil, writeATIF),
		exportFormat("parquet", "Write a Parquet table with a row for each trial", "a new `FILE`", "trials.parquet", nil, intoNewFile(export.Parquet)),
		chat)
}

// An exporter writes trials to --out.
type exporter func(ctx context.Context, out string, trials export.Selection) error

func exportFormat(name, about, outIs, outExample string, statuses []string, write exporter) *cobra.Command {
	var filter export.Filter
	var out string
	cmd := &cobra.Command{
		Use: name + " RUN...", Short: about, Args: operands(1, -1),
		Example: "  harness export " + name + " runs/qwen --out " + outExample,
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return usageError(cmd, errors.New("--out is required"))
			}
			folders, err := store.OpenAll(args...)
			if err != nil {
				return err
			}
			trials, err := export.Select(folders, filter)
			if err != nil {
				return err
			}
			for _, part := range trials {
				if part.NotRun > 0 {
					logf("%s lacks %d of its trials; the command that made it resumes it", part.From.Dir, part.NotRun)
				}
			}
			if err = write(cmd.Context(), out, trials); err == nil {
				logf("wrote %d trials to %s", trials.Len(), out)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", outIs)
	cmd.Flags().StringSliceVar(&filter.Statuses, "status", statuses, "only trials with these statuses: passed, failed, error")
	cmd.Flags().StringSliceVar(&filter.Conditions, "condition", nil, "only these conditions")
	cmd.Flags().StringArrayVar(&filter.Policies, "policy", nil, "only this policy; may be repeated")
	return cmd
}

func intoNewFile(write func(context.Context, io.Writer, export.Selection) error) exporter {
	return func(ctx context.Context, out string, trials export.Selection) error {
		if _, err := os.Lstat(out); err == nil {
			return fmt.Errorf("--out %s exists already", out)
		}
		return store.WriteWhole(out, func(w io.Writer) error { return write(ctx, w, trials) })
	}
}

// toolsOf is nil for a run whose prompts describe its tools.
func toolsOf(run *record.Run) []wire.Tool {
	if run.Settings.AsPublished {
		return nil
	}
	return wire.Tools(agent.Tools)
}

func writeATIF(ctx context.Context, out string, trials export.Selection) error {
	if err := makeEmptyDir(out); err != nil {
		return err
	}
	return export.ATIF(ctx, out, trials, export.Agent{Version: release(), Tools: func(run *record.Run) any { return toolsOf(run) }})
}

func writeChat(ctx context.Context, w io.Writer, trials export.Selection, withReasoning bool) error {
	silent := 0
	err := export.Each(ctx, trials, func(trial export.Trial) ([]byte, error) {
		if example := wire.NewExample(trial.Messages, toolsOf(trial.From.Run), withReasoning); example.Messages != nil {
			return json.Marshal(example, json.Deterministic(true), jsontext.PreserveRawStrings(true))
		}
		return nil, nil
	}, func(line []byte) (err error) {
		if line == nil {
			silent++
		} else {
			_, err = w.Write(append(line, '\n'))
		}
		return err
	})
	switch {
	case err == nil && silent == trials.Len():
		return errors.New("nothing to export: none of those trials has a reply")
	case err == nil && silent > 0:
		logf("%d of the trials have no reply, and so no line", silent)
	}
	return err
}
