package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"skillslate/harness/author"
	"skillslate/results/record"
	"skillslate/results/table"
	"skillslate/tasks/builtin"
)

type listedTask struct {
	Benchmark string         `json:"benchmark"`
	Task      string         `json:"task"`
	Family    string         `json:"family"`
	Level     string         `json:"level"`
	Oracle    string         `json:"oracle"`
	Prompt    string         `json:"prompt"`
	Slate     []record.Offer `json:"slate"` // in the order shown
}

func tasksListCommand() *cobra.Command {
	var from suiteFlags
	var v view
	cmd := &cobra.Command{
		Use: "list", Short: "List a suite's tasks", Example: "  harness tasks list --split train --format json", Args: operands(0, 0),
		RunE: func(*cobra.Command, []string) error {
			suite, err := from.load("")
			if err != nil {
				return err
			}
			var listed []listedTask
			grid := table.Grid{Head: []string{"benchmark", "task", "level", "oracle"}, Labels: 4}
			for _, task := range suite.Tasks() {
				item := listedTask{task.Benchmark, task.ID, task.Family, task.Level, task.Slate.Entries[0].ID, task.Prompt, nil}
				for _, entry := range task.Slate.Shuffled(0) {
					item.Slate = append(item.Slate, entry.Offer())
				}
				listed, grid.Rows = append(listed, item), append(grid.Rows, []string{item.Benchmark, item.Task, item.Level, item.Oracle})
			}
			return table.Document{
				Title: fmt.Sprintf("%d tasks in %s, %s split", len(listed), suite.Name, from.split),
				Grids: []table.Grid{grid}, Value: map[string]any{"tasks": listed},
			}.Write(os.Stdout, v.format)
		},
	}
	from.register(cmd, builtin.Eval)
	v.register(cmd, "")
	return cmd
}

func tasksCheckCommand() *cobra.Command {
	var from suiteFlags
	var where sandboxFlag
	var v view
	var jobs uint16
	cmd := &cobra.Command{
		Use: "check", Short: "Prove that a suite's tasks are sound", Example: "  harness tasks check --suite-seed 7", Args: operands(0, 0),
		Long: "Check runs each task to show that its solution and its oracle pass, and that doing nothing and each misleading skill fail. " +
			"It also fails if a shallow cue picks the oracle from its siblings too often.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			suite, err := from.load("")
			if err != nil {
				return err
			}
			runner := newRunner(suite)
			runner.Jobs = cmp.Or(int(jobs), runner.Jobs)
			if runner.Sandbox, err = where.open(cmd.Context()); err != nil {
				return err
			}
			proofs := author.PlanProofs(suite.Tasks())
			shown := startProgress(len(proofs.Requests))
			report, err := proofs.Check(cmd.Context(), runner, shown.add)
			shown.stop()
			if err != nil {
				return exit{statusNotRun, err}
			}
			switch err := checkDocument(report).Write(os.Stdout, v.format); {
			case err != nil || report.Sound():
				return err
			case report.Errors > 0:
				return exit{status: statusNotRun}
			}
			return exit{status: statusFailed}
		},
	}
	from.register(cmd, builtin.Eval)
	where.register(cmd)
	v.register(cmd, "")
	cmd.Flags().Uint16Var(&jobs, "jobs", 0, "trials at once (default: one for each core)")
	return cmd
}

func checkDocument(report author.Report) table.Document {
	cues := table.Grid{
		Caption: "How often a cue picks the oracle from its siblings, %; chance is 16.7",
		Head:    []string{"cue", "verdict", "picks", "limit"}, Labels: 2,
	}
	for _, cue := range report.Cues {
		verdict := "ok"
		if cue.Failed() {
			verdict = "GIVES IT AWAY"
		}
		cues.Rows = append(cues.Rows, []string{cue.Name, verdict, fmt.Sprintf("%.1f", 100*cue.Rate), fmt.Sprintf("%.0f", 100*cue.Limit)})
	}
	document := table.Document{Grids: []table.Grid{cues}, Value: report}
	for _, problem := range report.Problems {
		document.Notes = append(document.Notes, fmt.Sprintf("%s/%s: %s", problem.Benchmark, problem.Task, problem.Problem))
	}
	summary := fmt.Sprintf("%d of the %d trials on %d tasks did not come out as they must.", len(report.Problems), report.Trials, report.Tasks)
	if len(report.Problems) == 0 {
		summary = fmt.Sprintf("On all %d tasks the solution and the oracle pass, and doing nothing and each misleading skill fail (%d trials).",
			report.Tasks, report.Trials)
	}
	document.Notes = append(document.Notes, summary)
	return document
}
