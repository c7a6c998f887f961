// Package page makes a report that is one HTML file. Its tables and plots are drawn here, so they show without scripts;
// the scripts sort them and run the transcript viewer. Its security policy lets it load nothing, and run no script but its own.
package page

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"slices"
	"strings"

	"skillslate/results/page/plot"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
)

//go:embed assets
var assets embed.FS

// A Source is what a page is made from.
type Source struct {
	// Board starts with the rows of Tally, which was loaded from Evals. Any later rows have no trials.
	Board score.Board
	Tally *score.Tally
	Evals []*store.Folder

	Training    []*store.Folder
	Evolved     []*store.Folder
	Measured    []*store.Folder // runs of skills helpfulness
	Transcripts bool
}

// subject is the title of a page that has no leaderboard.
func (s Source) subject() string {
	switch {
	case s.Training != nil:
		return "Training runs"
	case s.Evolved != nil:
		return "Evolved skills"
	}
	return "What each skill is worth"
}

// A Page is a report, ready to be written.
type Page struct {
	Title, Fingerprint string
	Sections           []section
	Viewer             string // the viewer's data, if it has any
	Runs               []provenance
}

type section struct {
	ID, Title, Lead string
	Picker          string // if set, it labels a menu that shows one of the sheets at a time
	Sheets          []sheet
	Plots           []*Plot
	Notes           []string
	Changes         []change
}

// A Plot is an SVG document, with a name that suits a file.
type Plot struct{ Name, SVG string }

func newPlot(name, svg string) *Plot { return &Plot{name, table.Printable(svg)} }

// Markup is safe because package plot has escaped its text.
func (p Plot) Markup() template.HTML { return template.HTML(p.SVG) }

func (s *section) draw(name, svg string) {
	if svg != "" {
		s.Plots = append(s.Plots, newPlot(name, svg))
	}
}

// An entry is a row of the board, with what its trials add.
type entry struct {
	score.Row
	plot.Key
	choices score.Choices
}

func rowName(policy, condition string) string { return policy + ", " + condition }

// New reads the runs and lays out their page.
func New(ctx context.Context, from Source) (*Page, error) {
	entries := make([]entry, len(from.Board.Rows))
	for i, row := range from.Board.Rows {
		entries[i] = entry{Row: row, Key: plot.Key{Name: rowName(row.Policy, row.Condition), Colour: plot.Colour(i)}}
		if entries[i].unfinished() {
			entries[i].Name += " (incomplete)" // a plot may be published without the page's notes
		}
	}
	viewer := newViewer()
	played, err := readTrials(ctx, from, entries, viewer)
	if err != nil {
		return nil, err
	}
	title := strings.TrimSuffix(from.Board.Title, ", fingerprint "+from.Board.Fingerprint)
	p := &Page{Title: cmp.Or(title, from.subject()), Fingerprint: from.Board.Fingerprint, Runs: provenances(from)}
	if p.Sections, err = sections(from, entries, played); err != nil {
		return nil, err
	}
	p.Viewer, err = viewer.encode(played)
	return p, err
}

// sections leaves out those that these runs have nothing for.
func sections(from Source, entries, played []entry) ([]section, error) {
	confused, confusionsErr := confusions(from)
	trained, curvesErr := curves(from.Training)
	withdrawn, curriculaErr := curricula(from.Training)
	audited, auditErr := audit(from.Training)
	measured, worthsErr := worths(from.Measured)
	evolved, evolutionsErr := evolutions(from.Evolved)
	common := slices.DeleteFunc([]section{
		leaderboard(from.Board, entries), differences(from.Tally, played), spending(played), selection(entries), confused, trained, withdrawn, audited,
	}, func(s section) bool { return len(s.Sheets)+len(s.Plots) == 0 })
	return slices.Concat(common, measured, evolved), cmp.Or(confusionsErr, curvesErr, curriculaErr, auditErr, worthsErr, evolutionsErr)
}

// readTrials counts each entry's trials, gives them to the viewer, and returns the entries that are the tally's.
func readTrials(ctx context.Context, from Source, entries []entry, viewer *viewer) (played []entry, err error) {
	for _, folder := range from.Evals {
		trials, err := folder.Select(func(record.Trial) bool { return true })
		if err != nil {
			return nil, err
		}
		rowOf := from.Tally.RowOf(folder)
		for _, trial := range trials {
			row := rowOf(trial.Key)
			if played = entries[:max(len(played), row+1)]; trial.Status != record.Error || from.Board.AsPublished {
				entries[row].choices.Add(trial)
			}
		}
		if !from.Transcripts {
			continue
		}
		err = store.WithTranscripts(ctx, folder, trials, readable, func(trial record.Trial) error { return viewer.add(rowOf(trial.Key), trial) })
		if err != nil {
			return nil, err
		}
	}
	return played, nil
}

// Plots lists the page's plots.
func (p *Page) Plots() (plots []*Plot) {
	for _, s := range p.Sections {
		plots = append(plots, s.Plots...)
		for _, own := range s.Sheets {
			if own.Plot != nil {
				plots = append(plots, own.Plot)
			}
		}
	}
	return plots
}

// Write prints the page.
func (p *Page) Write(w io.Writer) error {
	layout, err := template.New("page.html").Funcs(template.FuncMap{"plain": table.Printable}).ParseFS(assets, "assets/*.html")
	if err != nil {
		return err
	}
	script := joined("assets/*.js")
	digest := sha256.Sum256([]byte(script))
	return layout.Execute(w, map[string]any{
		"Page": p, "Style": template.CSS(joined("assets/*.css")), "Script": template.JS(script),
		"ScriptHash": base64.StdEncoding.EncodeToString(digest[:]),
	})
}

// joined has line ends as a browser reads them, since it hashes a script after that.
func joined(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(assets, pattern) // the pattern is well formed
	for _, name := range names {
		text, _ := assets.ReadFile(name) // it is embedded
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}
