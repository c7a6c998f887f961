package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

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
		intoNewFile(func(w io.Writer, trials export.Trials) error { return writeChat(w, trials, withReasoning) }))
	chat.Flags().BoolVar(&withReasoning, "reasoning", false, "keep each reply's reasoning, as reasoning_content")
	return group("export", "Write runs' trials for other programs",
		exportFormat("atif", "Write each trial as an ATIF trajectory, Harbor's format", "a new or empty `DIR`", "trajectories", nil, writeATIF),
		exportFormat("parquet", "Write a Parquet table with a row for each trial", "a new `FILE`", "trials.parquet", nil, intoNewFile(export.Parquet)),
		chat)
}

func exportFormat(name, about, outIs, outExample string, statuses []string, write func(out string, trials export.Trials) error) *cobra.Command {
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
			if err == nil {
				err = write(out, trials)
			}
			if err == nil {
				logf("wrote %d trials to %s", len(trials), out)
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

func intoNewFile(write func(io.Writer, export.Trials) error) func(string, export.Trials) error {
	return func(out string, trials export.Trials) error {
		if _, err := os.Lstat(out); err == nil {
			return fmt.Errorf("--out %s exists already", out)
		}
		return store.WriteWhole(out, func(w io.Writer) error { return write(w, trials) })
	}
}

// toolsOf is nil for a run whose prompts describe its tools.
func toolsOf(run *record.Run) []wire.Tool {
	if run.Settings.AsPublished {
		return nil
	}
	return wire.Tools(agent.Tools)
}

func writeATIF(out string, trials export.Trials) error {
	if err := makeEmptyDir(out); err != nil {
		return err
	}
	return export.ATIF(out, trials, export.Agent{Version: release(), Tools: func(run *record.Run) any { return toolsOf(run) }})
}

func writeChat(w io.Writer, trials export.Trials, withReasoning bool) error {
	encoder, silent := json.NewEncoder(w), 0
	encoder.SetEscapeHTML(false)
	for trial, err := range trials.WithMessages() {
		if err != nil {
			return err
		}
		if example := wire.NewExample(trial.Messages, toolsOf(trial.From.Run), withReasoning); example.Messages == nil {
			silent++
		} else if err := encoder.Encode(example); err != nil {
			return err
		}
	}
	if silent == len(trials) {
		return errors.New("nothing to export: none of those trials has a reply")
	}
	if silent > 0 {
		logf("%d of the trials have no reply, and so no line", silent)
	}
	return nil
}
