package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
)

const wideBoard = "turns, tokens, skill tokens and the router's accuracy"

// loadBoard scores run folders. With paper it adds the paper's rows, which need no folder; the tally is then nil.
func loadBoard(folders []*store.Folder, paper bool) (tally *score.Tally, board score.Board, err error) {
	if len(folders) == 0 {
		return nil, score.PaperBoard(), nil
	}
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // little is kept, so the collector would run all the time
	if tally, err = score.Load(folders); err != nil {
		return nil, board, err
	}
	if !paper {
		board = tally.Board()
	} else if board, err = tally.BoardBesidePaper(); err != nil {
		return nil, board, fmt.Errorf("--paper: %w; report --paper with no run prints the paper's rows alone", err)
	}
	if folders[0].Run.Library.HasCases() {
		board.Confusions, err = tally.Confusions(folders)
	}
	return tally, board, err
}

func printBoard(folders []*store.Folder, v view) (incomplete bool, err error) {
	_, board, err := loadBoard(folders, false)
	if err != nil {
		return false, err
	}
	return board.Incomplete(), table.WriteBoard(os.Stdout, board, v.format, v.wide)
}

func reportCommand() *cobra.Command {
	var v view
	var paper bool
	var page pageFlags
	cmd := &cobra.Command{
		Use:     "report RUN...",
		Short:   "Print one leaderboard from run folders or shards, or what came of evolve, SKILL0 or skills helpfulness",
		Example: "  harness report runs/qwen runs/llama --wide\n  harness report runs/shards --format markdown\n  harness report runs/qwen --html report.html\n  harness report --paper",
		Args: func(cmd *cobra.Command, args []string) error {
			if paper {
				return nil
			}
			return operands(1, -1)(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			folders, err := store.OpenAll(args...)
			if err != nil {
				return err
			}
			switch {
			case paper:
			case len(folders) == 1 && folders[0].Run.Evolution != nil:
				return reportEvolution(folders[0], v, &page)
			case len(folders) == 1 && folders[0].Run.IsHelpfulness():
				return reportHelpfulness(folders[0], v, &page)
			case !slices.ContainsFunc(folders, lacksCurriculum):
				return reportCurricula(folders, v, &page)
			}
			if folders, err = page.split(folders); err != nil {
				return err
			}
			if len(folders) == 0 && !paper {
				return page.write(nil, score.Board{})
			}
			tally, board, err := loadBoard(folders, paper)
			if err == nil {
				err = page.prices.Apply(board.Rows)
			}
			if err == nil {
				err = table.WriteBoard(os.Stdout, board, v.format, v.wide)
			}
			if err == nil {
				err = page.write(tally, board)
			}
			if err == nil && board.Incomplete() {
				return exit{statusNotRun, errors.New("some trials have not been run; the eval command that made their folder resumes it")}
			}
			return err
		},
	}
	v.register(cmd, wideBoard)
	page.register(cmd)
	cmd.Flags().BoolVar(&paper, "paper", false, "add the SkillGate paper's rows, beside runs of its tasks with --as-published, or with no RUN")
	return cmd
}
