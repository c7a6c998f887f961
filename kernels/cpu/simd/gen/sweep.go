package main

import "math"

const (
	maxWays        = 4  // registers of values in flight at once
	sweepRegisters = 16 // what every target has beside its constants
)

// A cursor is the place of one register's worth of values in each of a kernel's arrays.
type cursor struct {
	*routine
	arrays        map[string]integer
	offset, count int
	total         vector // of a reduction
}

func (c cursor) get(array string) vector {
	return c.load(c.vector(), c.arrays[array].plus(c.offset), c.count)
}

func (c cursor) put(array string, a vector) { c.store(c.arrays[array].plus(c.offset), a, c.count) }

// sweep applies body to the n values of a kernel's arrays.
func (r *routine) sweep(body func(cursor)) {
	r.traverse(make([]vector, width/r.lanes), body, func() {})
}

// reduce is a sweep that returns a total. So that all targets round alike, value i goes to lane i%16, the lanes are
// folded in halves, and then come the last n%16 values in turn.
func (r *routine) reduce(op opcode, start float32, body func(cursor)) {
	totals := make([]vector, width/r.lanes)
	for i := range totals {
		totals[i] = r.let(move, constant(start))
	}
	r.traverse(totals, body, func() {
		for half := len(totals) / 2; half > 0; half /= 2 {
			for i := range half {
				r.update(totals[i], op, totals[half+i])
			}
		}
		upper := r.vector()
		for half := r.lanes / 2; half > 0; half /= 2 {
			r.emit(instruction{op: slide, d: upper, a: totals[0], n: half})
			r.update(totals[0], op, upper)
		}
	})
	r.emit(instruction{op: result, a: totals[0], parameter: r.output})
}

func (r *routine) traverse(totals []vector, body func(cursor), beforeTail func()) {
	arrays, n := map[string]integer{}, r.integer("n")
	var pointers []integer
	for _, p := range r.parameters {
		if p.kind == "*float32" {
			arrays[p.name] = r.integer(p.name)
			pointers = append(pointers, arrays[p.name])
		}
	}
	part := func(i, lanes int) { body(cursor{r, arrays, 4 * i * lanes, lanes, totals[i%len(totals)]}) }
	loop := func(step, lanes, ways int) {
		r.repeat(n, step, func() {
			for first := 0; first < step/lanes; first += ways {
				r.interleave(min(ways, step/lanes), func(i int) { part(first+i, lanes) })
			}
			for _, pointer := range pointers {
				r.advanceBy(pointer, 4*step)
			}
		})
	}
	_, top := r.aside(func() { part(0, r.lanes) })
	ways := maxWays
	for ways > 1 && (r.lanes == 1 || r.vectors+ways*(top-r.vectors) > sweepRegisters) {
		ways /= 2
	}
	if ways*r.lanes > width {
		loop(ways*r.lanes, r.lanes, ways)
	}
	if r.lanes > 1 || r.output.name != "" { // scalar code gains nothing from being unrolled
		loop(width, r.lanes, ways)
	}
	r.scope(beforeTail)
	loop(1, 1, 1)
}

// aside returns the code that body emits, instead of keeping it, and the number of vector registers then in use at most.
func (r *routine) aside(body func()) (code []instruction, vectors int) {
	kept := r.code
	r.code = nil
	r.scope(body)
	code, r.code = r.code, kept
	for _, i := range code {
		vectors = max(vectors, i.d.register+1)
	}
	return code, vectors
}

// interleave alternates the instructions of independent parts, since a core does not look far enough ahead to overlap
// chains as long as exp's.
func (r *routine) interleave(ways int, part func(int)) {
	parts := make([][]instruction, ways)
	r.scope(func() {
		for i := range parts {
			parts[i], r.vectors = r.aside(func() { part(i) })
		}
	})
	for step := range parts[0] {
		for _, code := range parts {
			r.emit(code[step])
		}
	}
}

// expFloor is where exp gives 0, which is so far above the denormal numbers that products with its results are normal too.
const expFloor = -64 * math.Ln2

// exp replaces x, up to 88, with eˣ. It splits x into n·ln 2 + f, and multiplies 2ⁿ⁻⁶³ by a polynomial for 2⁶³·eᶠ.
// The first is made by shifting n+64 into an exponent, and so is 0 at the floor.
func (r *routine) exp(x vector) vector {
	const (
		rounder = 3<<22 + 64 // adding it leaves n+64 in the low bits
		ln2High = 355.0 / 512
	)
	// A minimax fit of the relative error, from the fifth power down.
	coefficients := []float32{0.00829030827, 0.0418979662, 0.166676365, 0.499991493, 0.999999707, 1}

	defer func(vectors int) { r.vectors = vectors }(r.vectors)
	f := r.let(maximum, constant(expFloor), x)
	power := r.addProduct(r.let(move, constant(rounder)), f, constant(math.Log2E))
	n := r.set(x, subtract, power, constant(rounder))
	r.addProduct(f, n, constant(-ln2High))
	r.addProduct(f, n, constant(ln2High-math.Ln2))
	sum := r.set(x, move, constant(coefficients[0]*(1<<63)))
	for _, c := range coefficients[1:] {
		r.update(sum, fused, f, constant(c*(1<<63)))
	}
	return r.update(sum, multiply, r.shiftLeft(power, 23))
}

func (r *routine) sigmoid(x vector) vector {
	negated := r.update(r.let(maximum, constant(expFloor), x), multiply, constant(-1))
	return r.let(divide, constant(1), r.update(r.exp(negated), add, constant(1)))
}
