package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/results/table"
)

func showCommand() *cobra.Command {
	var v view
	var policy, images string
	var list bool
	colour := colourAuto
	cmd := &cobra.Command{
		Use:   "show RUN [TRIAL]",
		Short: "Print a trial's transcript",
		Long: "A trial's name is CONDITION/BENCHMARK/TASK/REPEAT. TRIAL is any of those parts, or a status (passed, failed, error), " +
			"joined by slashes. The first trial that has them all is shown. In a train run, step-N and group-N are parts too, " +
			"REPEAT is a rollout's number in the run, and each reply is marked with the credit that its tokens got.",
		Example: "  harness show runs/qwen mixed/data/ledger-totals-01/0\n  harness show runs/qwen office/failed --list\n  harness show runs/skillgate step-3/passed",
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
				return listTrials(trials, folder.Run.Training != nil, v.format)
			case v.format != table.Terminal && v.format != table.JSON:
				return fmt.Errorf("a transcript has no %s form; use --format table or json", v.format)
			case len(trials) > 1:
				defer logf("\nthis is the first of %d trials; --list names them", len(trials))
			}
			if trials[0].Messages, err = folder.Transcript(trials[0]); err != nil {
				return err
			}
			if images != "" {
				if err := writeImages(images, trials[0]); err != nil {
					return err
				}
			}
			return table.WriteTranscript(os.Stdout, trials[0], v.format, colour.wanted())
		},
	}
	v.register(cmd, "")
	cmd.Flags().StringVar(&policy, "policy", "", "only this policy's trials")
	cmd.Flags().BoolVar(&list, "list", false, "list the trials in place of a transcript")
	cmd.Flags().StringVar(&images, "images", "", "also write into this `DIR` the image that each turn was shown under --context image")
	cmd.MarkFlagsMutuallyExclusive("list", "images")
	cmd.Flags().Var(&colour, "color", "colour a rollout's tokens: auto (on a terminal, unless NO_COLOR is set), always or never")
	cmd.Flags().VarPF(&colour, "colour", "", "").Hidden = true
	return cmd
}

// A colourMode is a value of --color.
type colourMode string

const colourAuto, colourAlways, colourNever colourMode = "auto", "always", "never"

func (c *colourMode) Set(name string) error {
	if *c = colourMode(strings.ToLower(name)); !slices.Contains([]colourMode{colourAuto, colourAlways, colourNever}, *c) {
		return errors.New("use auto, always or never")
	}
	return nil
}

func (c *colourMode) String() string { return string(*c) }

func (c *colourMode) Type() string { return "when" }

func (c *colourMode) wanted() bool {
	if *c == colourAuto {
		return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdout.Fd()))
	}
	return *c == colourAlways
}

// findTrials returns the trials that have all the parts of the pattern, in the leaderboard's order.
func findTrials(folder *store.Folder, policy, pattern string) ([]record.Trial, error) {
	if folder.Run.IsSFT() {
		return nil, fmt.Errorf("%s is an sft run, which has no trials; to make some, use eval --policy %s", folder.Dir, filepath.Join(folder.Dir, store.ModelDir))
	}
	wanted := strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' })
	found, err := folder.Select(func(trial record.Trial) bool {
		return cmp.Or(policy, trial.Policy) == trial.Policy && (len(wanted) == 0 || hasParts(trial, wanted))
	})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no trial %s; --list names those that it has", folder.Dir, strings.TrimSpace(policy+" "+pattern))
	}
	return found, nil
}

func hasParts(trial record.Trial, wanted []string) bool {
	parts := append(strings.Split(trial.String(), "/"), string(trial.Status))
	if r := trial.Rollout; r != nil {
		parts = append(parts, "step-"+strconv.Itoa(r.Step), "group-"+strconv.Itoa(r.Group))
	}
	return !slices.ContainsFunc(wanted, func(part string) bool { return !slices.Contains(parts, part) })
}

func listTrials(trials []record.Trial, training bool, format table.Format) error {
	grid := table.Grid{Head: []string{"policy", "trial", "status", "stop", "read", "turns"}, Labels: 5}
	if training {
		grid.Head = append(grid.Head, "step", "reward", "advantage")
	}
	for _, trial := range trials {
		var read []string
		for _, r := range trial.Reads {
			read = append(read, string(r.Category))
		}
		row := []string{trial.Policy, trial.String(), string(trial.Status), string(trial.Stop), strings.Join(read, " "), strconv.Itoa(trial.Turns)}
		if training {
			row = append(row, rolloutCells(trial)...)
		}
		grid.Rows = append(grid.Rows, row)
	}
	return table.Document{Grids: []table.Grid{grid}, Value: map[string]any{"trials": trials}}.Write(os.Stdout, format)
}

// rolloutCells leaves out the reward of an error, and the advantage of a rollout that was not trained on.
func rolloutCells(trial record.Trial) []string {
	var reward, advantage string
	if trial.Reward != nil {
		reward = fmt.Sprintf("%.4g", *trial.Reward)
	}
	if trial.Rollout.Trained {
		advantage = fmt.Sprintf("%+.3f", trial.Rollout.Advantage)
	}
	return []string{strconv.Itoa(trial.Rollout.Step), reward, advantage}
}
