package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"skillslate/harness/author/slates"
	"skillslate/results/table"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
)

func slateCommand() *cobra.Command {
	return group("slate", "Make, check and freeze the slates of a suite", slateBuildCommand(), slateCheckCommand(), slateFreezeCommand())
}

// reviewCommand is a command on the slates that --slates gives to a suite's tasks.
func reviewCommand(cmd *cobra.Command, review func(dir string, all []*tasks.Task) error) *cobra.Command {
	var from suiteFlags
	from.register(cmd, builtin.Eval)
	cmd.Example, cmd.Args = "  harness slate "+cmd.Use+" --suite ./tasks --slates ./slates", operands(0, 0)
	cmd.RunE = func(*cobra.Command, []string) error {
		if from.slates == "" {
			return usageError(cmd, errors.New("name the folder of slates with --slates"))
		}
		suite, err := from.load("")
		if err != nil {
			return err
		}
		return review(from.slates, suite.Tasks())
	}
	return cmd
}

func slateCheckCommand() *cobra.Command {
	var v view
	cmd := reviewCommand(&cobra.Command{Use: "check", Short: "Check slates for near-copies and give-aways, as after an edit"}, func(_ string, all []*tasks.Task) error {
		return printOutcomes(all, slates.Check(all), v)
	})
	v.register(cmd, "")
	return cmd
}

func slateFreezeCommand() *cobra.Command {
	return reviewCommand(&cobra.Command{Use: "freeze", Short: "Record hashes in slates, so that a changed one is refused"}, func(dir string, all []*tasks.Task) error {
		if err := slates.Freeze(dir, all); err != nil {
			return err
		}
		logf("froze %d slates in %s", len(all), dir)
		return nil
	})
}

// printOutcomes fails if any task has a problem. Cues only warn: they are of the whole suite, and no one slate is to blame.
func printOutcomes(all []*tasks.Task, outcomes []slates.Outcome, v view) error {
	grid := table.Grid{Head: []string{"benchmark", "task", "oracle", "slate"}, Labels: 4}
	var problems, notes []string
	var whole []*tasks.Task
	for i, o := range outcomes {
		grid.Rows = append(grid.Rows, []string{o.Benchmark, o.Task, o.Oracle, string(o.Status)})
		for _, problem := range o.Problems {
			problems = append(problems, fmt.Sprintf("%s/%s: %s", o.Benchmark, o.Task, problem))
		}
		if o.Oracle != "" {
			whole = append(whole, all[i])
		}
	}
	cues := slates.Cues(whole)
	for _, cue := range cues {
		notes = append(notes, fmt.Sprintf("The cue %q picks the oracle from its siblings in %.0f%% of these tasks; chance is 17%%.", cue.Name, 100*cue.Rate))
	}
	err := table.Document{Grids: []table.Grid{grid}, List: problems, Notes: notes, Value: map[string]any{"slates": outcomes, "cues": cues}}.Write(os.Stdout, v.format)
	if bad := slices.DeleteFunc(slices.Clone(outcomes), func(o slates.Outcome) bool { return o.Problems == nil }); len(bad) > 0 {
		return cmp.Or[error](err, exit{statusFailed, fmt.Errorf("%d of %d tasks have problems; the first is %s", len(bad), len(outcomes), problems[0])})
	}
	return err
}
