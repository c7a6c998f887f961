package render

import (
	"image"
	"math"
	"sync"

	"codeberg.org/go-fonts/dejavu/dejavusansmono"
	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A face is DejaVu Sans Mono at one size. It rasterises each glyph once, and is safe for concurrent use.
type face struct {
	advance float64
	ascent  int
	masks   sync.Map // rune to *image.Alpha, from the cell's top left corner

	mu       sync.Mutex
	outlines font.Face
}

func lazyFace(pixels float64) func() *face {
	return sync.OnceValue(func() *face {
		parsed, err := opentype.Parse(dejavusansmono.TTF)
		if err != nil {
			panic(err) // it is embedded
		}
		outlines, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: pixels, DPI: 72}) // it never fails
		advance, _ := outlines.GlyphAdvance(' ')
		return &face{outlines: outlines, advance: float64(advance) / 64, ascent: outlines.Metrics().Ascent.Round()}
	})
}

// left is where a column starts: on a whole pixel, so that a letter looks the same everywhere.
func (f *face) left(column int) int { return int(math.Round(float64(column) * f.advance)) }

// mask is nil for a character that the font lacks.
func (f *face) mask(char rune) *image.Alpha {
	if known, has := f.masks.Load(char); has {
		return known.(*image.Alpha)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	bounds, shape, from, _, has := f.outlines.Glyph(fixed.P(0, f.ascent), char)
	var mask *image.Alpha
	if has {
		mask = image.NewAlpha(bounds)
		draw.Draw(mask, bounds, shape, from, draw.Src)
	}
	f.masks.Store(char, mask)
	return mask
}

func (f *face) put(page *image.RGBA, c cell, corner image.Point) {
	if c.char != ' ' {
		mask := f.mask(c.char)
		draw.DrawMask(page, mask.Rect.Add(corner), inks[c.ink], image.Point{}, mask, mask.Rect.Min, draw.Over)
	}
}
