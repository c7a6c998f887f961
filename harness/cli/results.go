package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
)

const wideBoard = "turns, tokens, skill tokens and the router's accuracy"

func printBoard(folders []*store.Folder, v view) (incomplete bool, err error) {
	tally, err := score.Load(folders)
	if err != nil {
		return false, err
	}
	board := tally.Board()
	return board.Incomplete(), table.WriteBoard(os.Stdout, board, v.format, v.wide)
}

func reportCommand() *cobra.Command {
	var v view
	cmd := &cobra.Command{
		Use:     "report RUN...",
		Short:   "Print one leaderboard from run folders or shards",
		Example: "  harness report runs/qwen runs/llama --wide\n  harness report runs/shards --format markdown",
		Args:    operands(1, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			folders, err := store.OpenAll(args...)
			if err != nil {
				return err
			}
			incomplete, err := printBoard(folders, v)
			if incomplete && err == nil {
				return exit{statusNotRun, errors.New("some trials have not been run; the eval command that made their folder resumes it")}
			}
			return err
		},
	}
	v.register(cmd, wideBoard)
	return cmd
}
