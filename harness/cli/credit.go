package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"skillslate/trainer/credit"
)

func creditCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:     "credit FILE",
		Short:   "Compute token weights and advantages for another trainer's rollouts",
		Long:    "FILE is one batch, with a rollout on each line, or - for standard input. Each gets a line of output.",
		Example: "  harness credit --method skillgate batch.jsonl > credit.jsonl",
		Args:    operands(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			method, err := credit.MethodNamed(name)
			file := os.Stdin
			if err == nil && args[0] != "-" {
				file, err = os.Open(args[0])
			}
			if err != nil {
				return err
			}
			defer file.Close()
			batch, err := method.ReadBatch(file)
			if err != nil {
				return fmt.Errorf("%s: %w", file.Name(), err)
			}
			return credit.Write(os.Stdout, method.Assign(batch))
		},
	}
	cmd.Flags().StringVar(&name, "method", "skillgate", "one of "+credit.MethodNames())
	return cmd
}
