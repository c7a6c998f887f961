package main

import (
	"math"
	"slices"
	"strings"
)

// width is the number of values in a row of a panel, and of lanes in a reduction, whatever the size of a register.
const width = 16

type opcode int

const (
	// Integers and pointers.
	fetch      opcode = iota // x = the parameter
	copyOf                   // x = y
	advance                  // x += y
	advanceBy                // x += n
	beginLoop                // while x >= n
	endLoop                  // x -= n
	prefetch                 // at
	splat                    // each lane of d = the parameter
	broadcast                // each lane of d = the value at
	load                     // the first n lanes of d = at
	store                    // at = the first n lanes of a
	result                   // returns the first lane of a
	zero                     // d = 0
	move                     // d = a
	add                      // d = a + b
	subtract                 // d = a - b
	multiply                 // d = a * b
	divide                   // d = a / b
	maximum                  // d = max(a, b), which is NaN if b is
	squareRoot               // d = √a
	fused                    // d = a*b + c, rounded once, where d is a or c
	and                      // on the bits
	shiftLeft                // d = a << n, on the bits
	slide                    // the first n lanes of d = the next n of a
	zipLow                   // d = a0 b0 a1 b1
	zipHigh                  // d = a2 b2 a3 b3
	dotPairs                 // d += a·b, where each lane is two bfloat16 values
	narrow                   // the first half of d = a, rounded to bfloat16
)

// A vector is a register, or a constant in each lane.
type vector struct {
	register int
	constant bool
	bits     uint32
}

func constant(value float32) vector { return mask(math.Float32bits(value)) }

func mask(bits uint32) vector { return vector{constant: true, bits: bits} }

// An integer is a register. If it is a pointer, into names the parameter that it derives from.
type integer struct {
	register int
	into     string
}

// An address is base + index*scale + offset, in bytes. It has no index if scale is 0.
type address struct {
	base, index   integer
	scale, offset int
}

func (x integer) plus(offset int) address { return address{base: x, offset: offset} }

func (a address) plus(offset int) address {
	a.offset += offset
	return a
}

type instruction struct {
	op         opcode
	d, a, b, c vector
	x, y       integer
	at         address
	n, label   int
	parameter  parameter
}

type parameter struct {
	name, kind string
	offset     int // in the frame of an assembly function
}

// A routine is a kernel as instructions of an abstract machine, which has a target's size and number of registers.
type routine struct {
	name              string
	parameters        []parameter
	output            parameter // unnamed if there is none
	frame             int
	lanes             int
	code              []instruction
	vectors, integers int // in use
}

// newRoutine takes Go's parameter lists of pointers, then of ints, then of floats.
func newRoutine(name string, lanes int, s signature) *routine {
	r := &routine{name: name, lanes: lanes}
	declare := func(names, kind string, size int) {
		for _, name := range strings.Fields(names) {
			r.parameters = append(r.parameters, parameter{name, kind, r.frame})
			r.frame += size
		}
	}
	declare(s.pointers, "*float32", 8)
	declare(s.ints, "int", 8)
	declare(s.floats, "float32", 4)
	if s.returns {
		r.output = parameter{"ret", "float32", (r.frame + 7) &^ 7}
		r.frame = r.output.offset + 4
	}
	return r
}

// A signature has the names of a kernel's parameters by type, and says whether it returns a float.
type signature struct {
	pointers, ints, floats string
	returns                bool
}

func (r *routine) goSignature() string {
	var list []string
	for i, p := range r.parameters {
		if i+1 < len(r.parameters) && r.parameters[i+1].kind == p.kind {
			list = append(list, p.name)
		} else {
			list = append(list, p.name+" "+p.kind)
		}
	}
	return "(" + strings.Join(list, ", ") + ") " + r.output.kind
}

func (r *routine) emit(i instruction) { r.code = append(r.code, i) }

func (r *routine) parameter(name string) parameter {
	return r.parameters[slices.IndexFunc(r.parameters, func(p parameter) bool { return p.name == name })]
}

// scope frees the registers that body takes.
func (r *routine) scope(body func()) {
	vectors, integers := r.vectors, r.integers
	body()
	r.vectors, r.integers = vectors, integers
}

func (r *routine) vector() vector {
	r.vectors++
	return vector{register: r.vectors - 1}
}

func (r *routine) integer(name string) integer {
	p, x := r.parameter(name), integer{register: r.integers}
	if p.kind != "int" {
		x.into = name
	}
	r.integers++
	r.emit(instruction{op: fetch, x: x, parameter: p})
	return x
}

func (r *routine) clone(y integer) integer {
	x := integer{r.integers, y.into}
	r.integers++
	r.emit(instruction{op: copyOf, x: x, y: y})
	return x
}

func (r *routine) float(name string) vector {
	d := r.vector()
	r.emit(instruction{op: splat, d: d, parameter: r.parameter(name)})
	return d
}

func (r *routine) advance(x, y integer) { r.emit(instruction{op: advance, x: x, y: y}) }

func (r *routine) advanceBy(x integer, n int) { r.emit(instruction{op: advanceBy, x: x, n: n}) }

// repeat runs body for each whole step in the counter, and leaves the remainder there.
func (r *routine) repeat(counter integer, step int, body func()) {
	label := len(r.code)
	r.emit(instruction{op: beginLoop, x: counter, n: step, label: label})
	r.scope(body)
	r.emit(instruction{op: endLoop, x: counter, n: step, label: label})
}

// set gives d the result of an operation on up to three operands.
func (r *routine) set(d vector, op opcode, operands ...vector) vector {
	var o [3]vector
	copy(o[:], operands)
	r.emit(instruction{op: op, d: d, a: o[0], b: o[1], c: o[2]})
	return d
}

// let is set in a new register.
func (r *routine) let(op opcode, operands ...vector) vector {
	return r.set(r.vector(), op, operands...)
}

// update gives d the result of an operation on itself and the other operands.
func (r *routine) update(d vector, op opcode, others ...vector) vector {
	return r.set(d, op, append([]vector{d}, others...)...)
}

func (r *routine) addProduct(sum, a, b vector) vector { return r.set(sum, fused, a, b, sum) }

func (r *routine) shiftLeft(d vector, bits int) vector {
	r.emit(instruction{op: shiftLeft, d: d, a: d, n: bits})
	return d
}

func (r *routine) load(d vector, at address, lanes int) vector {
	r.emit(instruction{op: load, d: d, at: at, n: lanes})
	return d
}

func (r *routine) store(at address, a vector, lanes int) {
	r.emit(instruction{op: store, a: a, at: at, n: lanes})
}

func (r *routine) prefetch(at address) { r.emit(instruction{op: prefetch, at: at}) }

// A comb is addresses a stride apart, reached from one pointer for every three.
type comb struct {
	bases  []integer
	stride integer
}

func (r *routine) comb(first, stride integer, count int) comb {
	c := comb{[]integer{first}, stride}
	for len(c.bases)*3 < count {
		next := r.clone(c.bases[len(c.bases)-1])
		for range 3 {
			r.advance(next, stride)
		}
		c.bases = append(c.bases, next)
	}
	return c
}

func (c comb) at(i int) address { return address{base: c.bases[i/3], index: c.stride, scale: i % 3} }

func (r *routine) advanceComb(c comb, by integer) {
	for _, base := range c.bases {
		r.advance(base, by)
	}
}
