package render

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The markers, which alone are coloured.
const (
	Observation      = "[Observation]"
	Action           = "[Action]"
	SearchOpen       = "<search>"
	SearchClose      = "</search>"
	InformationOpen  = "<information>"
	InformationClose = "</information>"
)

type ink uint8

const (
	black ink = iota
	blue
	red
)

var (
	inks = [...]*image.Uniform{
		black: image.NewUniform(color.RGBA{A: 255}),
		blue:  image.NewUniform(color.RGBA{B: 255, A: 255}),
		red:   image.NewUniform(color.RGBA{R: 255, A: 255}),
	}
	markers = map[string]ink{Observation: blue, SearchOpen: blue, SearchClose: blue, Action: red, InformationOpen: red, InformationClose: red}
)

// A cell is one column of a line.
type cell struct {
	char rune
	ink  ink
}

const (
	tabStop = 4
	// maxLines is about as many as fit the largest image at the most compression.
	maxLines = 4000
)

// layOut wraps a text. Of one that is too long it keeps the end, and says so.
func (s Style) layOut(text string) (lines [][]cell) {
	for paragraph := range strings.Lines(text) {
		lines = s.wrap(lines, s.cells(strings.TrimRight(paragraph, "\r\n")))
	}
	if len(lines) > maxLines {
		dropped := len(lines) - maxLines + 1
		lines = lines[dropped-1:]
		lines[0] = s.cells(fmt.Sprintf("[%d earlier lines are left out]", dropped))
	}
	return lines
}

// cells spells out as an escape each character that cannot be drawn, so that none is lost.
func (s Style) cells(paragraph string) []cell {
	face, cells := s.face(), make([]cell, 0, len(paragraph))
	colour, colourEnd := black, 0
	for at, char := range paragraph {
		if at >= colourEnd {
			colour, colourEnd = markerAt(paragraph, at)
		}
		switch {
		case char == '\t':
			cells = append(cells, slices.Repeat([]cell{{char: ' '}}, tabStop-len(cells)%tabStop)...)
		case unicode.Is(unicode.Zs, char):
			cells = append(cells, cell{char: ' '})
		case unicode.IsPrint(char) && face.mask(char) != nil:
			cells = append(cells, cell{char, colour})
		default:
			cells = append(cells, s.cells(strings.Trim(strconv.QuoteRuneToASCII(char), "'"))...)
		}
	}
	return cells
}

// markerAt returns the colour of a marker that starts at a place in the text, and where it ends.
func markerAt(text string, at int) (colour ink, end int) {
	if text[at] == '[' || text[at] == '<' {
		for marker, colour := range markers {
			if strings.HasPrefix(text[at:], marker) {
				return colour, at + len(marker)
			}
		}
	}
	return black, at
}

// wrap adds a paragraph's lines, each broken at the last space that fits, or else at the last column.
func (s Style) wrap(lines [][]cell, rest []cell) [][]cell {
	inked := func(c cell) bool { return c.char != ' ' }
	for {
		first := slices.IndexFunc(rest, inked)
		if first < 0 {
			return lines
		}
		end := len(rest)
		if end > s.columns {
			for end = s.columns; end > first && inked(rest[end]); {
				end--
			}
			if end <= first {
				end = s.columns
			}
		}
		if end > first {
			lines = append(lines, rest[:end])
		}
		for rest = rest[end:]; len(rest) > 0 && !inked(rest[0]); {
			rest = rest[1:]
		}
	}
}
