package diff

import (
	"strings"

	"skillslate/sandbox/wasm/guest/screen"
)

const gutter = 3

func (p *printer) sideBySide(changes []change) {
	var done change
	for _, c := range changes {
		if p.counts(c) {
			p.commonRows(p.a.lines[done.old.end:c.old.start], p.b.lines[done.new.end:c.new.start])
			p.rows(p.a.in(c.old), p.b.in(c.new), "|<>")
			done = c
		}
	}
	p.commonRows(p.a.lines[done.old.end:], p.b.lines[done.new.end:])
}

func (p *printer) commonRows(left, right []string) {
	if !p.opts.Has("suppress-common-lines") {
		p.rows(left, right, " ()")
	}
}

// rows pairs lines up. Its marks are for a row with both sides, with the left alone and with the right alone.
func (p *printer) rows(left, right []string, marks string) {
	for i := range max(len(left), len(right)) {
		switch {
		case i >= len(right):
			p.row(left[i], marks[1], "")
		case i >= len(left):
			p.row("", marks[2], right[i])
		default:
			p.row(left[i], marks[0], right[i])
		}
	}
}

func (p *printer) row(left string, mark byte, right string) {
	offset := (p.width + screen.TabSize + gutter) / (2 * screen.TabSize) * screen.TabSize
	half := max(0, min(offset-gutter, p.width-offset))
	if half == 0 {
		offset = p.width
	}
	left, leftEnds := strings.CutSuffix(left, "\n")
	right, rightEnds := strings.CutSuffix(right, "\n")
	if mark == '|' && !rightEnds && leftEnds {
		mark = '/'
	} else if mark == '|' && !leftEnds && rightEnds {
		mark = '\\'
	}
	column := p.cell(left, half)
	if mark != ' ' {
		column = p.pad(column, (half+offset-1)/2) + 1
		p.Byte(mark)
	}
	if right != "" {
		p.pad(column, offset)
		p.cell(right, half)
	}
	if leftEnds || rightEnds {
		p.Byte('\n')
	}
}

// cell prints as much of text as fits in limit columns, and returns how many that took.
func (p *printer) cell(text string, limit int) (column int) {
	for i, r := range text {
		next := column + screen.RuneWidth(r)
		if r == '\t' {
			next = screen.NextTab(column)
		}
		if next > limit || r == '\t' && next == limit {
			text = text[:i]
			break
		}
		column = next
	}
	p.Print(text)
	return column
}

func (p *printer) pad(from, to int) int {
	for ; screen.NextTab(from) <= to; from = screen.NextTab(from) {
		p.Byte('\t')
	}
	p.Print(strings.Repeat(" ", max(to-from, 0)))
	return to
}
