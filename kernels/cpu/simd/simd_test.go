package simd

import (
	"math"
	"testing"
)

func TestFMARoundsOnce(t *testing.T) {
	// The product is 2⁻²⁴ - 2⁻⁷⁰, which a sum in float64 rounds onto a tie.
	const a, b, odd = 1 + 0x1p-23, 0x1p-24 - 0x1p-47, 1 + 0x1p-23
	for _, c := range [][4]float32{{a, b, odd, odd}, {-a, b, odd, odd}, {a, b, -odd, -odd}, {1, 0x1p-24, odd, 1 + 0x1p-22}} {
		if got := FMA(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%x*%x + %x is %x, not %x", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestExp(t *testing.T) {
	const n = 100_003
	input := func(i int) float32 { return -100 * float32(i) / n }
	for _, set := range Sets() {
		if !set.Supported {
			continue
		}
		x := make([]float32, n)
		for i := range x {
			x[i] = input(i)
		}
		set.Exp(&x[0], n, 0, 1)
		for i, got := range x {
			want := math.Exp(float64(input(i)))
			if accurate, flushed := math.Abs(float64(got)/want-1) < 0x1p-22, got == 0 && want < 0x1p-63; !accurate && !flushed || got > 0 && got < 0x1p-65 {
				t.Fatalf("%s: exp(%v) is %v, not %v", set.Name, input(i), got, want)
			}
		}
	}
}
