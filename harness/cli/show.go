package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/results/table"
)

func showCommand() *cobra.Command {
	var v view
	var policy string
	var list bool
	cmd := &cobra.Command{
		Use:   "show RUN [TRIAL]",
		Short: "Print a trial's transcript",
		Long: "A trial's name is CONDITION/BENCHMARK/TASK/REPEAT. TRIAL is any of those parts, or a status (passed, failed, error), " +
			"joined by slashes. The first trial that has them all is shown.",
		Example: "  harness show runs/qwen mixed/data/ledger-totals-01/0\n  harness show runs/qwen office/failed --list",
		Args:    operands(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			folder, err := store.Open(args[0])
			if err != nil {
				return err
			}
			trials, err := findTrials(folder, policy, strings.Join(args[1:], ""))
			switch {
			case err != nil:
				return err
			case list:
				return listTrials(trials, v.format)
			case v.format != table.Terminal && v.format != table.JSON:
				return fmt.Errorf("a transcript has no %s form; use --format table or json", v.format)
			case len(trials) > 1:
				defer logf("\nthis is the first of %d trials; --list names them", len(trials))
			}
			if trials[0].Messages, err = folder.Transcript(trials[0]); err != nil {
				return err
			}
			return table.WriteTranscript(os.Stdout, trials[0], v.format)
		},
	}
	v.register(cmd, "")
	cmd.Flags().StringVar(&policy, "policy", "", "only this policy's trials")
	cmd.Flags().BoolVar(&list, "list", false, "list the trials in place of a transcript")
	return cmd
}

// findTrials returns the trials that have all the parts of the pattern, in the leaderboard's order.
func findTrials(folder *store.Folder, policy, pattern string) ([]record.Trial, error) {
	wanted := strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' })
	found := map[record.Key]record.Trial{}
	for trial, err := range folder.Trials() {
		if err != nil {
			return nil, err
		}
		parts := append(strings.Split(trial.String(), "/"), string(trial.Status))
		delete(found, trial.Key) // a later record replaces an earlier
		if cmp.Or(policy, trial.Policy) == trial.Policy && !slices.ContainsFunc(wanted, func(part string) bool { return !slices.Contains(parts, part) }) {
			found[trial.Key] = trial
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no trial %s; --list names those that it has", folder.Dir, strings.TrimSpace(policy+" "+pattern))
	}
	return slices.SortedFunc(maps.Values(found), folder.Order), nil
}

func listTrials(trials []record.Trial, format table.Format) error {
	grid := table.Grid{Head: []string{"policy", "trial", "status", "stop", "read", "turns"}, Labels: 5}
	for _, trial := range trials {
		var read []string
		for _, r := range trial.Reads {
			read = append(read, string(r.Category))
		}
		grid.Rows = append(grid.Rows, []string{
			trial.Policy, trial.String(), string(trial.Status), string(trial.Stop), strings.Join(read, " "), strconv.Itoa(trial.Turns),
		})
	}
	return table.Document{Grids: []table.Grid{grid}, Value: map[string]any{"trials": trials}}.Write(os.Stdout, format)
}
