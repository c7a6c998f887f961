// Package table prints results in each output format. Text from users and models stays text in all of them.
package table

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// A Format is a value of --format.
type Format string

// The formats.
const (
	Terminal Format = "table"
	Markdown Format = "markdown"
	CSV      Format = "csv"
	JSON     Format = "json"
	LaTeX    Format = "latex"
)

// Set makes a Format a flag's value.
func (f *Format) Set(name string) error {
	format := Format(strings.ToLower(name))
	if !slices.Contains([]Format{Terminal, Markdown, CSV, JSON, LaTeX}, format) {
		return fmt.Errorf("use %s, %s, %s, %s or %s", Terminal, Markdown, CSV, JSON, LaTeX)
	}
	*f = format
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (f *Format) Type() string { return "format" }

// A Grid is one table. Its first Labels columns are text and the rest are numbers. A cell may have several lines.
type Grid struct {
	Caption string
	Head    []string
	Rows    [][]string
	Labels  int
	Widths  []int // where a terminal wraps the first columns
}

// A Listing is text whose lines are shown as they are, such as a diff.
type Listing struct{ Caption, Text string }

// A Document is one result, in the shapes that the formats need.
type Document struct {
	Title    string
	Grids    []Grid
	List     []string // short entries, one to a line
	Listings []Listing
	Notes    []string
	Flat     *Grid // for CSV; the first of Grids if nil
	Value    any   // for JSON
}

// Write prints the document.
func (d Document) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(d.Value)
	case CSV:
		if d.Flat == nil {
			d.Flat = &d.Grids[0]
		}
		flat := d.Flat.escaped(defuseFormula, Printable)
		return csv.NewWriter(w).WriteAll(append([][]string{flat.Head}, flat.Rows...))
	}
	style := styles[format]
	var blocks []string
	if d.Title != "" {
		blocks = append(blocks, style.prose(d.Title))
	}
	for _, grid := range d.Grids {
		drawn, err := style.draw(grid.escaped(style.cell, style.cell))
		if err != nil {
			return err
		}
		if grid.Caption != "" {
			drawn = style.prose(grid.Caption) + style.afterCaption + drawn
		}
		blocks = append(blocks, drawn)
	}
	if len(d.List) > 0 {
		var list strings.Builder
		for _, entry := range d.List {
			list.WriteString(style.bullet + style.cell(oneLine(entry)) + "\n")
		}
		blocks = append(blocks, list.String())
	}
	for _, listing := range d.Listings {
		var lines strings.Builder
		for line := range strings.Lines(Printable(listing.Text)) {
			lines.WriteString(style.verbatim + strings.TrimSuffix(line, "\n") + "\n")
		}
		blocks = append(blocks, style.prose(listing.Caption)+style.afterCaption+lines.String())
	}
	for _, note := range d.Notes {
		blocks = append(blocks, style.prose(note))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func (g Grid) escaped(label, number func(string) string) Grid {
	escapeRow := func(row []string, labels int) []string {
		row = slices.Clone(row)
		for i, cell := range row {
			if i < labels {
				row[i] = label(cell)
			} else {
				row[i] = number(cell)
			}
		}
		return row
	}
	out := Grid{Head: escapeRow(g.Head, len(g.Head)), Labels: g.Labels, Widths: g.Widths}
	for _, row := range g.Rows {
		out.Rows = append(out.Rows, escapeRow(row, g.Labels))
	}
	return out
}

type style struct {
	cell         func(string) string
	prose        func(string) string // ends its line
	afterCaption string
	bullet       string
	verbatim     string // starts each line of a listing
	draw         func(Grid) (string, error)
}

var styles = map[Format]style{
	Terminal: {
		cell:     Printable,
		verbatim: "  ",
		prose:    func(text string) string { return wrap(Printable(text), terminalWidth) + "\n" },
		draw: func(g Grid) (string, error) {
			for _, row := range g.Rows {
				for i, width := range g.Widths {
					row[i] = wrap(row[i], width)
				}
			}
			// Widths must not follow the locale, or one run would give other bytes on another machine.
			return g.draw(tablewriter.WithEastAsian(tw.Off))
		},
	},
	Markdown: {
		cell:         escapeMarkdown,
		prose:        func(text string) string { return escapeMarkdown(text) + "\n" },
		afterCaption: "\n",
		bullet:       "- ",
		verbatim:     "    ",
		draw: func(g Grid) (string, error) {
			return g.draw(tablewriter.WithEastAsian(tw.Off), tablewriter.WithRenderer(renderer.NewMarkdown()))
		},
	},
	LaTeX: {
		cell:     escapeLaTeX,
		prose:    func(text string) string { return "% " + oneLine(text) + "\n" },
		bullet:   "% ",
		verbatim: "% ",
		draw:     Grid.drawLaTeX,
	},
}

func (g Grid) draw(options ...tablewriter.Option) (string, error) {
	alignment := tw.CellAlignment{PerColumn: slices.Concat(
		slices.Repeat([]tw.Align{tw.AlignLeft}, g.Labels), slices.Repeat([]tw.Align{tw.AlignRight}, len(g.Head)-g.Labels))}
	var out strings.Builder
	t := tablewriter.NewTable(&out, append(options,
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(alignment), tablewriter.WithRowAlignmentConfig(alignment))...)
	t.Header(g.Head)
	if err := t.Bulk(g.Rows); err != nil {
		return "", err
	}
	err := t.Render()
	return out.String(), err
}

func (g Grid) drawLaTeX() (string, error) {
	line := func(cells []string) string { return strings.Join(cells, " & ") + ` \\` }
	columns := strings.Repeat("l", g.Labels) + strings.Repeat("r", len(g.Head)-g.Labels)
	lines := []string{`\begin{tabular}{` + columns + "}", `\hline`, line(g.Head), `\hline`}
	for _, row := range g.Rows {
		lines = append(lines, line(row))
	}
	return strings.Join(append(lines, `\hline`, `\end{tabular}`, ""), "\n"), nil
}
