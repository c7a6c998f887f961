package sqlite

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"skillslate/sandbox/wasm/guest/proc"
)

// A rule is the text to the left of a line's cells, between them and to their right.
type rule struct{ left, between, right string }

// A frame is what a mode draws around its cells. A rule that is empty is not drawn.
type frame struct {
	dash                     string
	row, top, middle, bottom rule
}

var frames = map[string]frame{
	"column":   {dash: "-", row: rule{between: "  "}, middle: rule{between: "  "}},
	"markdown": {dash: "-", row: rule{"| ", " | ", " |"}, middle: rule{"|-", "-|-", "-|"}},
	"table":    {"-", rule{"| ", " | ", " |"}, rule{"+-", "-+-", "-+"}, rule{"+-", "-+-", "-+"}, rule{"+-", "-+-", "-+"}},
	"box":      {"─", rule{"│ ", " │ ", " │"}, rule{"┌─", "─┬─", "─┐"}, rule{"├─", "─┼─", "─┤"}, rule{"└─", "─┴─", "─┘"}},
}

// A grid is a whole result, laid out. Each row has a cell for each column, and each cell its lines.
type grid struct {
	rows      [][][]string
	widths    []int // as style has them
	multiline bool
}

func (s *style) layOut(stmt *sqlite3.Stmt, names []string) grid {
	g := grid{widths: make([]int, len(names))}
	asked := make([]int, len(names))
	copy(asked, s.widths)
	addRow := func(text func(column int) string, maxLines int) {
		row := make([][]string, len(names))
		for i := range row {
			least := max(asked[i], -asked[i])
			lines := splitCell(text(i), cmp.Or(least, s.wrap))
			row[i] = lines[:min(len(lines), cmp.Or(maxLines, len(lines)))]
			g.multiline = g.multiline || len(row[i]) > 1
			for _, line := range row[i] {
				g.widths[i] = max(g.widths[i], least, utf8.RuneCountInString(line))
			}
		}
		g.rows = append(g.rows, row)
	}
	addRow(func(i int) string { return names[i] }, 1)
	for more := true; more; more = stmt.Step() {
		addRow(func(i int) string { return string(s.text(stmt, i)) }, 0)
	}
	for i := range g.widths {
		if asked[i] < 0 {
			g.widths[i] *= -1
		}
	}
	return g
}

// splitCell breaks text at line ends, and at width unless that is 0. It expands tabs.
func splitCell(text string, width int) (lines []string) {
	var line []rune
	for _, r := range strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		breaks := r < ' ' && r != '\t'
		if breaks || width > 0 && len(line) >= width {
			lines, line = append(lines, string(line)), line[:0]
		}
		if r == '\t' {
			line = append(line, []rune(pad("", 8-len(line)%8))...)
		} else if !breaks {
			line = append(line, r)
		}
	}
	return append(lines, string(line))
}

// pad fills text to width, on the left if that is negative.
func pad(text string, width int) string {
	fill := strings.Repeat(" ", max(0, max(width, -width)-utf8.RuneCountInString(text)))
	if width < 0 {
		return fill + text
	}
	return text + fill
}

func (s *style) printGrid(out *proc.Output, stmt *sqlite3.Stmt, names []string, f frame) {
	g := s.layOut(stmt, names)
	draw := func(r rule, cell func(column, width int) string) {
		if r == (rule{}) {
			return
		}
		for i, lead := 0, r.left; i < len(g.widths); i, lead = i+1, r.between {
			out.Print(lead, cell(i, g.widths[i]))
		}
		out.Print(r.right, "\n")
	}
	dashes := func(_, width int) string { return strings.Repeat(f.dash, max(width, -width)) }
	plain := s.mode == "column"
	if s.headers || !plain {
		draw(f.top, dashes)
		draw(f.row, func(i, width int) string {
			name := g.rows[0][i][0]
			if !plain {
				width = max(width, -width)
				name = pad("", (width-utf8.RuneCountInString(name))/2) + name
			}
			return pad(name, width)
		})
		draw(f.middle, dashes)
	}
	for n, row := range g.rows[1:] {
		if n > 0 && g.multiline && plain {
			out.Print("\n")
		} else if n > 0 && g.multiline && s.mode != "markdown" {
			draw(f.middle, dashes)
		}
		for line, more := 0, true; more; line++ {
			more = false
			draw(f.row, func(i, width int) string {
				if more = more || line+1 < len(row[i]); line >= len(row[i]) {
					return pad("", width)
				}
				return pad(row[i][line], width)
			})
		}
	}
	draw(f.bottom, dashes)
}
