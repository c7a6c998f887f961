package cli

import (
	"os"

	"github.com/spf13/cobra"

	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
)

func auditCommand() *cobra.Command {
	var v view
	cmd := &cobra.Command{
		Use:   "audit RUN...",
		Short: "Measure the credit that the choice of a skill got in train runs",
		Long: "Audit prints the paper's three figures, overall and by the length of a trajectory: the share of the loss weight that is on skills' names, " +
			"how often an oracle read got a negative advantage, and what reading the oracle was worth. Runs of one method are pooled.",
		Example: "  harness audit runs/outcome\n  harness audit runs/outcome-* runs/skillgate-* --format markdown",
		Args:    operands(1, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			folders, err := store.OpenAll(args...)
			if err != nil {
				return err
			}
			report, err := score.Audit(folders)
			if err != nil {
				return err
			}
			return table.WriteAudit(os.Stdout, report, v.format)
		},
	}
	v.register(cmd, "")
	return cmd
}
