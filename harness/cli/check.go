package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"skillslate/harness/author"
	"skillslate/results/table"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
)

type checkFlags struct {
	suite   suiteFlags
	sandbox sandboxFlag
	view    view
	jobs    uint16
	dryRun  bool
}

func tasksCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use: "check", Short: "Say what a suite lacks, and prove that its tasks are sound", Args: operands(0, 0),
		Example: "  harness tasks check --suite-seed 7\n  harness tasks check --suite ./terminal-bench --dry-run",
		Long: "Check names what a run would lack. It then runs each other task to show that doing nothing fails and that its solution passes; " +
			"on the built-in suite, also that the oracle passes and each misleading skill fails. " +
			"It also fails if a shallow cue picks the oracle from its siblings too often.",
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	f.suite.register(cmd, builtin.Eval)
	f.sandbox.register(cmd)
	f.view.register(cmd, "")
	cmd.Flags().Uint16Var(&f.jobs, "jobs", 0, "trials at once (default: one for each core)")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only say what is missing, and run no trial")
	return cmd
}

func (f *checkFlags) run(ctx context.Context) error {
	suite, err := f.suite.load("")
	if err != nil {
		return err
	}
	if err := f.sandbox.check(); err != nil {
		return err
	}
	found := survey(ctx, suite, &f.sandbox)
	ready, missing := found.ready, slices.Concat(found.missing, found.toPull)
	report := author.Report{Tasks: len(ready), Problems: []author.Problem{}, Cues: []author.Cue{}}
	if !f.dryRun && len(ready) > 0 {
		for _, line := range missing {
			logf("missing: %s", line)
		}
		if report, err = f.prove(ctx, suite, ready); err != nil {
			return err
		}
		missing = found.missing // the trials have pulled the images, or are errors
	}
	report.Missing = missing
	switch err := checkDocument(report, ready).Write(os.Stdout, f.view.format); {
	case err != nil || report.Sound():
		return err
	case report.Errors > 0:
		return exit{status: statusNotRun}
	}
	return exit{status: statusFailed}
}

func (f *checkFlags) prove(ctx context.Context, suite *tasks.Suite, ready []*tasks.Task) (report author.Report, err error) {
	runner := newRunner(suite)
	runner.Jobs = cmp.Or(int(f.jobs), runner.Jobs)
	if runner.Sandbox, err = f.sandbox.open(ctx); err != nil {
		return report, err
	}
	proofs := author.PlanProofs(ready)
	shown := startProgress(len(proofs.Requests))
	defer shown.stop()
	if report, err = proofs.Check(ctx, runner, shown.add); err != nil {
		return report, exit{statusNotRun, err}
	}
	return report, nil
}

func checkDocument(report author.Report, checked []*tasks.Task) table.Document {
	document := table.Document{Value: report}
	if len(report.Cues) > 0 {
		document.Grids = []table.Grid{cueGrid(report.Cues)}
	}
	for _, line := range report.Missing {
		document.Notes = append(document.Notes, "Missing: "+line)
	}
	for _, problem := range report.Problems {
		document.Notes = append(document.Notes, fmt.Sprintf("%s/%s: %s", problem.Benchmark, problem.Task, problem.Problem))
	}
	document.Notes = append(document.Notes, checkSummary(report, checked))
	return document
}

func checkSummary(report author.Report, checked []*tasks.Task) string {
	solved := len(slices.DeleteFunc(slices.Clone(checked), func(task *tasks.Task) bool { return !task.HasSolution() }))
	switch {
	case report.Trials == 0:
		return fmt.Sprintf("%d tasks lack nothing that can be seen without running them; no trial was run.", report.Tasks)
	case len(report.Problems) > 0:
		return fmt.Sprintf("%d of the %d trials on %d tasks did not come out as they must.", len(report.Problems), report.Trials, report.Tasks)
	case slices.ContainsFunc(checked, (*tasks.Task).WantsNothing):
		return fmt.Sprintf("Doing nothing fails on every case but those that want no skill, and the right choice passes on the %d with no check.", solved)
	case report.Trials > report.Tasks+solved:
		return fmt.Sprintf("On all %d tasks the solution and the oracle pass, and doing nothing and each misleading skill fail (%d trials).",
			report.Tasks, report.Trials)
	}
	return fmt.Sprintf("Doing nothing fails on all %d tasks that were run, and the solution passes on the %d that have one.", report.Tasks, solved)
}

func cueGrid(cues []author.Cue) table.Grid {
	grid := table.Grid{
		Caption: "How often a cue picks the oracle from its siblings, %; chance is 16.7",
		Head:    []string{"cue", "verdict", "picks", "limit"}, Labels: 2,
	}
	for _, cue := range cues {
		verdict := "ok"
		if cue.Failed() {
			verdict = "GIVES IT AWAY"
		}
		grid.Rows = append(grid.Rows, []string{cue.Name, verdict, fmt.Sprintf("%.1f", 100*cue.Rate), fmt.Sprintf("%.0f", 100*cue.Limit)})
	}
	return grid
}
