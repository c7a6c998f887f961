package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
)

func compareCommand() *cobra.Command {
	var v view
	var gate score.Gate
	cmd := &cobra.Command{
		Use:     "compare BASE NEW",
		Short:   "Fail if a new run does worse than a base",
		Long:    "Compare exits with 1 if overall success drops by more than --tolerance, and the drop's 95% interval, paired over tasks, excludes zero.",
		Example: "  harness compare runs/main runs/candidate --condition mixed --tolerance 0.02",
		Args:    operands(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			if !(gate.Tolerance >= 0 && gate.Tolerance <= 1) { //nolint:staticcheck // in this form, NaN fails too
				return errors.New("--tolerance is a share from 0 to 1: two points are 0.02")
			}
			base, baseErr := store.OpenAll(args[0])
			next, newErr := store.OpenAll(args[1])
			if err := cmp.Or(baseErr, newErr); err != nil {
				return err
			}
			comparison, err := score.Compare(base, next, gate)
			if err == nil {
				err = table.WriteComparison(os.Stdout, comparison, v.format, v.wide)
			}
			switch {
			case err == nil && comparison.Regressed:
				return exit{status: statusFailed}
			case err == nil && len(comparison.Unpaired) > 0:
				return fmt.Errorf("%s lacks %s; run that too, or leave it out with --condition or --policy", args[1], strings.Join(comparison.Unpaired, ", "))
			}
			return err
		},
	}
	v.register(cmd, "every task that flipped")
	cmd.Flags().Float64Var(&gate.Tolerance, "tolerance", 0, "the drop that is borne, as a share: two points are 0.02")
	cmd.Flags().StringSliceVar(&gate.Conditions, "condition", nil, "compare only these conditions")
	cmd.Flags().StringArrayVar(&gate.Policies, "policy", nil, "compare only this policy of the base; may be repeated")
	return cmd
}
