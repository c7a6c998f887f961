package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/screen"
)

func column(p *proc.Proc) error {
	opts, err := p.Parse("t|table s|separator: o|output-separator: N|table-columns: R|table-right: L|keep-empty-lines c|output-width: x|fillrows")
	if err != nil {
		return err
	}
	pageWidth, err := opts.Int("c", 80, 0, maxWidth)
	if err != nil {
		return err
	}
	var lines []string
	keepEmpty := opts.Has("L")
	for _, file := range p.Inputs(opts.Operands) {
		for line := range file.Lines('\n') {
			if keepEmpty || slices.ContainsFunc(line, func(c byte) bool { return !isSpace(c) }) {
				lines = append(lines, string(line))
			}
		}
	}
	switch {
	case len(lines) == 0:
	case opts.Has("t"):
		return writeTable(p.Stdout, lines, opts)
	default:
		writeGrid(p.Stdout, lines, pageWidth, opts.Has("x"))
	}
	return nil
}

func splitCells(line, separators string) []string {
	if separators == "" {
		return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	}
	var cells []string
	for at := strings.IndexAny(line, separators); at >= 0; at = strings.IndexAny(line, separators) {
		_, size := utf8.DecodeRuneInString(line[at:])
		cells, line = append(cells, line[:at]), line[at+size:]
	}
	return append(cells, line)
}

func writeTable(out *proc.Output, lines []string, opts proc.Options) error {
	var rows [][]string
	if opts.Has("N") {
		rows = append(rows, strings.Split(opts.Value("N", ""), ","))
	}
	separators, gap := opts.Value("s", ""), opts.Value("o", "  ")
	for _, line := range lines {
		rows = append(rows, splitCells(line, separators))
	}
	var widths []int
	for _, row := range rows {
		widths = append(widths, make([]int, max(len(row)-len(widths), 0))...)
		for i, cell := range row {
			widths[i] = max(widths[i], screen.Width(cell))
		}
	}
	var right []span
	if opts.Has("R") {
		var err error
		if right, err = parseSpans(opts.Value("R", "")); err != nil {
			return err
		}
	}
	for _, row := range rows {
		row = append(row, make([]string, len(widths)-len(row))...)
		for i, cell := range row {
			padding := widths[i] - screen.Width(cell)
			if covers(right, i) {
				writeRepeated(out, ' ', padding)
				padding = 0
			}
			if out.Print(cell); i+1 < len(row) {
				writeRepeated(out, ' ', padding)
				out.Print(gap)
			}
		}
		out.Byte('\n')
	}
	return nil
}

// writeGrid lays cells out in as many columns as fit, each a whole number of tabs wide.
func writeGrid(out *proc.Output, cells []string, pageWidth int, across bool) {
	cellWidth := 0
	for _, cell := range cells {
		cellWidth = max(cellWidth, screen.NextTab(screen.Width(cell)))
	}
	columns := max(pageWidth/cellWidth, 1)
	rows := (len(cells) + columns - 1) / columns
	for row := range rows {
		at, step, end := row, rows, len(cells)
		if across {
			at, step, end = row*columns, 1, min((row+1)*columns, end)
		}
		for ; at < end; at += step {
			if out.Print(cells[at]); at+step < end {
				writeRepeated(out, '\t', cellWidth/8-screen.Width(cells[at])/8)
			}
		}
		out.Byte('\n')
	}
}
