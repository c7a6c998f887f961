package render

import (
	"image"
	"math"
)

// Package draw's scaler works in floating point on four channels, and would take most of an image's time.
// Here a pixel's three channels lie in the lanes of one integer, so that one product weighs them all.
const (
	laneBits   = 21
	weightBits = 11
	// headroom keeps a lane above zero where the filter undershoots, so that it borrows nothing from the next.
	headroom = 256
	lobes    = 3
)

type pixel int64

func pack(r, g, b uint8) pixel { return pixel(r) | pixel(g)<<laneBits | pixel(b)<<(2*laneBits) }

// lane returns a channel of a weighted sum.
func (p pixel) lane(n int) uint8 {
	return uint8(min(max(p>>(n*laneBits)&(1<<laneBits-1)>>weightBits-headroom, 0), 255))
}

func lanczos(t float64) float64 {
	if t == 0 {
		return 1
	}
	t *= math.Pi
	return lobes * math.Sin(t) * math.Sin(t/lobes) / (t * t)
}

// A window is the weights of the consecutive pixels that make one new pixel.
type window struct {
	first   int
	weights []pixel
}

func windows(from, to int) []window {
	all, scale := make([]window, to), float64(from)/float64(to)
	stretch := max(scale, 1)
	var sums []float64
	for i := range all {
		centre := (float64(i) + 0.5) * scale
		first, end := max(int(centre-lobes*stretch+0.5), 0), min(int(centre+lobes*stretch+0.5), from)
		sums = append(sums[:0], 0)
		for at := first; at < end; at++ {
			sums = append(sums, sums[at-first]+lanczos((float64(at)+0.5-centre)/stretch))
		}
		// Rounding the running sums makes the weights total exactly one, so that white stays white.
		rounded := func(n int) pixel { return pixel(math.Round(sums[n] / sums[end-first] * (1 << weightBits))) }
		all[i] = window{first, make([]pixel, end-first)}
		for n := range all[i].weights {
			all[i].weights[n] = rounded(n+1) - rounded(n)
		}
	}
	return all
}

func (w window) apply(line []pixel) (r, g, b uint8) {
	sum := pack(1, 1, 1) * (headroom<<weightBits + 1<<(weightBits-1))
	line = line[w.first:][:len(w.weights)]
	for n, weight := range w.weights {
		sum += weight * line[n]
	}
	return sum.lane(0), sum.lane(1), sum.lane(2)
}

// resize fills one opaque image from another with Lanczos's filter, along the rows and then down the columns.
func resize(to, from *image.RGBA) {
	width, height := from.Rect.Dx(), from.Rect.Dy()
	across, row, columns := windows(width, to.Rect.Dx()), make([]pixel, width), make([]pixel, to.Rect.Dx()*height)
	for y := range height {
		for x := range row {
			at := from.Pix[y*from.Stride+4*x:][:3]
			row[x] = pack(at[0], at[1], at[2])
		}
		for x, w := range across {
			columns[x*height+y] = pack(w.apply(row))
		}
	}
	down := windows(height, to.Rect.Dy())
	for x := range across {
		for y, w := range down {
			at := to.Pix[y*to.Stride+4*x:][:3]
			at[0], at[1], at[2] = w.apply(columns[x*height:])
		}
	}
}
