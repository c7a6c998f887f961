// Package render draws text as SKILL0 draws an agent's history, and has the sums that go with that:
// the compression that a reply asks for, its term in the reward, and an image's tokens.
package render

import (
	"image"
	"math"

	"golang.org/x/image/draw"

	"skillslate/results/record"
)

// A Style is a size of type, and the page that it is set on.
type Style struct {
	width, columns, lineHeight int
	face                       func() *face
}

// The styles of the paper's two environments.
var (
	Small = Style{width: 392, columns: 65, lineHeight: 12, face: lazyFace(10)}
	Large = Style{width: 560, columns: 77, lineHeight: 15, face: lazyFace(12)}
)

const (
	minSide = 28
	border  = 5
	maxArea = 2048 * 2048
)

// Draw returns the image of a text, with its area divided by the compression.
func (s Style) Draw(text string, compression float64) *image.RGBA {
	lines := s.layOut(text)
	if len(lines) == 0 {
		return blank(image.Rect(0, 0, minSide+2*border, minSide+2*border))
	}
	area := image.Pt(s.width, len(lines)*s.lineHeight)
	size := shrunk(area, compression)
	framed := blank(image.Rect(0, 0, size.X+2*border, size.Y+2*border))
	page := framed.SubImage(framed.Rect.Inset(border)).(*image.RGBA)
	if size == area {
		s.print(page, lines)
		return framed
	}
	whole := blank(image.Rectangle{Max: area})
	s.print(whole, lines)
	resize(page, whole)
	return framed
}

// shrunk is the size of a text area once it is compressed, and small enough for its bordered image to be sent.
func shrunk(area image.Point, compression float64) image.Point {
	if compression > 1 {
		side := func(length int) int { return max(minSide, int(float64(length)/math.Sqrt(compression))) }
		area = image.Pt(side(area.X), side(area.Y))
	}
	width, height := float64(area.X+2*border), float64(area.Y+2*border)
	if scale := math.Sqrt(maxArea / (width * height)); scale < 1 {
		return image.Pt(int(width*scale)-2*border, int(height*scale)-2*border)
	}
	return area
}

func blank(bounds image.Rectangle) *image.RGBA {
	page := image.NewRGBA(bounds)
	draw.Draw(page, bounds, image.White, image.Point{}, draw.Src)
	return page
}

func (s Style) print(page *image.RGBA, lines [][]cell) {
	face := s.face()
	for row, line := range lines {
		for column, c := range line {
			face.put(page, c, page.Rect.Min.Add(image.Pt(face.left(column), row*s.lineHeight)))
		}
	}
}

// Image is [Style.Draw], ready to be sent.
func (s Style) Image(text string, compression float64) *record.Image {
	drawn := s.Draw(text, compression)
	size := drawn.Rect.Size()
	return &record.Image{Width: size.X, Height: size.Y, Compression: compression, Tokens: Tokens(size), PNG: encodePNG(drawn)}
}
