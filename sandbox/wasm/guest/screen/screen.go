// Package screen measures text in the columns of a terminal.
package screen

import (
	"unicode"

	"golang.org/x/text/width"
)

// TabSize is the distance between tab stops.
const TabSize = 8

// NextTab returns the first tab stop after column.
func NextTab(column int) int { return column + TabSize - column%TabSize }

// Width is how many columns text takes.
func Width(text string) (columns int) {
	for _, r := range text {
		columns += RuneWidth(r)
	}
	return columns
}

// RuneWidth is how many columns r takes.
func RuneWidth(r rune) int {
	switch {
	case unicode.IsControl(r):
		return 0
	case r < 0x300:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
