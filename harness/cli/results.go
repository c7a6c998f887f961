package cli

import (
	"context"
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

type reportFlags struct {
	view  view
	page  pageFlags
	paper bool
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:     "report RUN...",
		Short:   "Print one leaderboard from run folders or shards, or what came of evolve, SKILL0 or skills helpfulness",
		Example: "  harness report runs/qwen runs/llama --wide\n  harness report runs/shards --format markdown\n  harness report runs/qwen --html report.html\n  harness report --paper",
		Args: func(cmd *cobra.Command, args []string) error {
			if f.paper {
				return nil
			}
			return operands(1, -1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	f.view.register(cmd, wideBoard)
	f.page.register(cmd)
	cmd.Flags().BoolVar(&f.paper, "paper", false, "add the SkillGate paper's rows, beside runs of its tasks with --as-published, or with no RUN")
	return cmd
}

func (f *reportFlags) run(ctx context.Context, dirs []string) error {
	folders, err := store.OpenAll(dirs...)
	switch {
	case err != nil:
		return err
	case f.paper:
	case len(folders) == 1 && folders[0].Run.Evolution != nil:
		return reportEvolution(folders[0], f.view, &f.page)
	case len(folders) == 1 && folders[0].Run.IsHelpfulness():
		return reportHelpfulness(folders[0], f.view, &f.page)
	case !slices.ContainsFunc(folders, lacksCurriculum):
		return reportCurricula(folders, f.view, &f.page)
	}
	if folders, err = f.page.split(folders); err != nil {
		return err
	}
	if len(folders) == 0 && !f.paper {
		return f.page.write(ctx, nil, score.Board{})
	}
	return f.rank(ctx, folders)
}

func (f *reportFlags) rank(ctx context.Context, folders []*store.Folder) error {
	tally, board, err := loadBoard(folders, f.paper)
	if err == nil {
		err = f.page.prices.Apply(board.Rows)
	}
	if err == nil {
		err = table.WriteBoard(os.Stdout, board, f.view.format, f.view.wide)
	}
	if err == nil {
		err = f.page.write(ctx, tally, board)
	}
	if err == nil && board.Incomplete() {
		return exit{statusNotRun, errors.New("some trials have not been run; the eval command that made their folder resumes it")}
	}
	return err
}
