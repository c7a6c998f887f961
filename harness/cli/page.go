package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/results/page"
	"skillslate/results/score"
	"skillslate/results/store"
)

// pageFlags are those of report that ask for a page or its plots.
type pageFlags struct {
	html, svg         string
	prices            score.Prices
	noTranscripts     bool
	evals, training   []*store.Folder
	evolved, measured []*store.Folder
}

func (p *pageFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.html, "html", "", "also write a self-contained page to this `FILE`; training runs add their curves and audit, and runs of evolve their steps")
	cmd.Flags().StringVar(&p.svg, "svg", "", "also write the page's plots into this `DIR`")
	cmd.Flags().Var(&p.prices, "price", "`[POLICY=]IN,OUT` dollars for a million tokens, to show cost; may be repeated")
	cmd.Flags().BoolVar(&p.noTranscripts, "no-transcripts", false, "leave the transcripts out of the page")
}

func (p *pageFlags) wanted() bool { return p.html != "" || p.svg != "" }

// split returns the runs to be ranked. If there is to be a page, it keeps the others back for that.
func (p *pageFlags) split(folders []*store.Folder) ([]*store.Folder, error) {
	// The page replaces its file, so a run's name in its place must not pass.
	if p.html != "" && !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(p.html))) {
		return nil, fmt.Errorf("--html takes a file whose name ends in .html, not %s", p.html)
	}
	if p.noTranscripts && p.html == "" {
		return nil, errors.New("--no-transcripts needs --html")
	}
	for _, folder := range folders {
		switch {
		case p.wanted() && folder.Run.Training != nil:
			p.training = append(p.training, folder)
		case p.wanted() && folder.Run.Evolution != nil:
			p.evolved = append(p.evolved, folder)
		case p.wanted() && folder.Run.IsHelpfulness():
			p.measured = append(p.measured, folder)
		default:
			p.evals = append(p.evals, folder)
		}
	}
	return p.evals, nil
}

// writeUnranked makes what the flags ask for, of runs that have no leaderboard.
func (p *pageFlags) writeUnranked(folders ...*store.Folder) error {
	if _, err := p.split(folders); err != nil {
		return err
	}
	return p.write(context.Background(), nil, score.Board{}) // with no transcripts, it is over at once
}

// write makes what the flags ask for. The tally is that of the runs that split returned, or nil if there were none.
func (p *pageFlags) write(ctx context.Context, tally *score.Tally, board score.Board) error {
	if !p.wanted() {
		return nil
	}
	report, err := page.New(ctx, page.Source{
		Board: board, Tally: tally, Evals: p.evals, Training: p.training, Evolved: p.evolved, Measured: p.measured,
		Transcripts: p.html != "" && !p.noTranscripts,
	})
	if err != nil {
		return err
	}
	if p.html != "" {
		if err := store.WriteWhole(p.html, report.Write); err != nil {
			return err
		}
		logf("wrote %s", p.html)
	}
	if p.svg == "" {
		return nil
	}
	for _, plot := range report.Plots() {
		err := store.WriteWhole(filepath.Join(p.svg, plot.Name+".svg"), func(w io.Writer) error {
			_, err := fmt.Fprintln(w, plot.SVG)
			return err
		})
		if err != nil {
			return err
		}
	}
	logf("wrote %d plots into %s", len(report.Plots()), p.svg)
	return nil
}
