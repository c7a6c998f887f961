// Package simd has the CPU backend's primitives for each instruction set. All sets give the same bits, but for products of Pairs.
// Nothing here checks a bound.
package simd

import (
	"math"
	"unsafe"
)

//go:generate go run ./gen

// Width is the number of columns in a panel.
const Width = 16

// The largest tile of any set.
const (
	MaxTileRows   = 6
	MaxTilePanels = 4
)

// A Format says what the 32-bit words of a product's operands hold.
type Format int

// The formats.
const (
	Floats  Format = iota
	Widened        // a word of b is two steps of depth in bfloat16
	Pairs          // so is a word of a, and depth counts words
)

// A Tile sets count tiles of c, side by side, to a·b, or adds that to them if add is 1. Each value is one chain of fused
// multiply-adds in order of depth. Strides are in bytes, and a step is along the depth. At every step, it prefetches
// from ahead and moves that on by aheadStep, and after each tile by aheadJump.
type Tile func(c, a, b, ahead *float32, cRow, cPanel, aRow, aStep, bStep, bPanel, aheadStep, aheadJump, depth, count, add int)

// A Set is an instruction set.
type Set struct {
	Name      string
	Supported bool // by this chip
	BFloat16  bool // it multiplies Pairs
	Kernels
}

// Sets lists those of this architecture, from pure Go to the fastest.
func Sets() []Set {
	return append([]Set{{Name: "pure Go", Supported: true, Kernels: kernelsGo()}}, nativeSets()...)
}

func at(base *float32, bytes int) *float32 {
	return (*float32)(unsafe.Add(unsafe.Pointer(base), bytes))
}

// FMA rounds a*b + c once. The product is exact in float64, but the sum can be rounded onto a tie between two float32
// values. Moving an inexact sum to its odd neighbour keeps it on the right side of that.
func FMA(a, b, c float32) float32 {
	product, addend := float64(a)*float64(b), float64(c)
	sum := product + addend
	bits := math.Float64bits(sum)
	if bits<<36 != 0 { // a tie ends in at least 28 zeros
		return float32(sum)
	}
	part := sum - product
	switch lost := (product - (sum - part)) + (addend - part); {
	case lost*sum > 0:
		bits++
	case lost*sum < 0:
		bits--
	}
	return float32(math.Float64frombits(bits))
}
