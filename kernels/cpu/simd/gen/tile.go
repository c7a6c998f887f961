package main

import (
	"fmt"
	"slices"
)

// The formats of a product's operands, as package simd names them.
const (
	floats  = "Floats"
	widened = "Widened"
	pairs   = "Pairs"
)

// tallest is the rows of the tiles that do nearly all of a large product.
const tallest = 6

// A tile is the part of a product whose sums stay in registers.
type tile struct {
	format       string
	rows, panels int
}

// tiles lists the shapes that fit in a target's registers.
func (t target) tiles(format string) (list []tile) {
	for rows := 1; rows <= t.tileRows; rows++ {
		for panels := 1; panels <= 4; panels *= 2 {
			if across := panels * width / t.lanes; rows*across+min(rows, across)+1 <= t.registers {
				list = append(list, tile{format, rows, panels})
			}
		}
	}
	return list
}

func (t tile) kernel() kernel {
	return kernel{
		name:      fmt.Sprintf("Tile%s%dx%d", t.format, t.rows, t.panels),
		signature: signature{pointers: "c a b ahead", ints: "cRow cPanel aRow aStep bStep bPanel aheadStep aheadJump depth count add"},
		describe:  t.describe,
	}
}

func (t tile) describe(r *routine) {
	sums := make([][]vector, t.rows)
	for i := range sums {
		for range t.panels * width / r.lanes {
			sums[i] = append(sums[i], r.vector())
		}
	}
	c, b, bPanel, ahead := r.integer("c"), r.integer("b"), r.integer("bPanel"), r.integer("ahead")
	r.repeat(r.integer("count"), 1, func() {
		for _, sum := range slices.Concat(sums...) {
			r.set(sum, zero)
		}
		r.scope(func() {
			r.repeat(r.integer("add"), 1, func() { t.eachSum(r, c, sums, func(sum vector, at address) { r.load(sum, at, r.lanes) }) })
		})
		if t.rows == tallest {
			r.scope(func() { t.prefetchNext(r, c, sums) })
		}
		r.scope(func() { t.accumulate(r, sums, r.comb(r.clone(b), bPanel, t.panels), ahead) })
		t.eachSum(r, c, sums, func(sum vector, at address) { r.store(at, sum, r.lanes) })
		r.advance(ahead, r.integer("aheadJump"))
		cPanel := r.integer("cPanel")
		for range t.panels {
			r.advance(c, cPanel)
			r.advance(b, bPanel)
		}
	})
}

// prefetchNext asks for the next tile's part of c, whose rows are too far apart for the hardware to foresee.
func (t tile) prefetchNext(r *routine, c integer, sums [][]vector) {
	next := r.clone(c)
	r.scope(func() {
		cPanel := r.integer("cPanel")
		for range t.panels {
			r.advance(next, cPanel)
		}
	})
	t.eachSum(r, next, sums, func(_ vector, at address) {
		if at.offset == 0 { // a row of a panel is one cache line
			r.prefetch(at)
		}
	})
}

// across is the address of a row's jth register.
func across(r *routine, panels comb, j int) address {
	return panels.at(j * r.lanes / width).plus(4 * (j * r.lanes % width))
}

func (t tile) eachSum(r *routine, c integer, sums [][]vector, visit func(vector, address)) {
	r.scope(func() {
		panels, cRow := r.comb(r.clone(c), r.integer("cPanel"), t.panels), r.integer("cRow")
		for _, row := range sums {
			for j, sum := range row {
				visit(sum, across(r, panels, j))
			}
			r.advanceComb(panels, cRow)
		}
	})
}

func (t tile) accumulate(r *routine, sums [][]vector, b comb, ahead integer) {
	a := r.comb(r.integer("a"), r.integer("aRow"), t.rows)
	aStep, bStep, aheadStep, depth := r.integer("aStep"), r.integer("bStep"), r.integer("aheadStep"), r.integer("depth")
	step := func(half int) {
		r.prefetch(ahead.plus(0))
		r.advance(ahead, aheadStep)
		r.scope(func() { t.outerProduct(r, sums, a, b, half) })
		r.advanceComb(a, aStep)
		if t.format != widened || half == 1 {
			r.advanceComb(b, bStep)
		}
	}
	r.repeat(depth, 2, func() {
		step(0)
		step(1)
	})
	r.repeat(depth, 1, func() { step(0) })
}

// outerProduct adds one step of depth to the sums. It holds the shorter operand in registers and streams the other.
func (t tile) outerProduct(r *routine, sums [][]vector, a, b comb, half int) {
	fromA := func(i int) vector {
		d := r.vector()
		r.emit(instruction{op: broadcast, d: d, at: a.at(i)})
		return d
	}
	fromB := func(j int) vector {
		d := r.load(r.vector(), across(r, b, j), r.lanes)
		if t.format == widened {
			r.unpair(d, half)
		}
		return d
	}
	op := fused
	if t.format == pairs {
		op = dotPairs
	}
	hold, holdCount, stream, streamCount := fromB, len(sums[0]), fromA, t.rows
	sumOf := func(held, streamed int) vector { return sums[streamed][held] }
	if t.rows < len(sums[0]) {
		hold, holdCount, stream, streamCount = stream, streamCount, hold, holdCount
		sumOf = func(held, streamed int) vector { return sums[held][streamed] }
	}
	held := make([]vector, holdCount)
	for i := range held {
		held[i] = hold(i)
	}
	for j := range streamCount {
		r.scope(func() {
			streamed := stream(j)
			for i, h := range held {
				r.set(sumOf(i, j), op, h, streamed, sumOf(i, j))
			}
		})
	}
}
