package main

import "math"

// A kernel describes one field of a Set.
type kernel struct {
	name, doc string
	signature
	describe func(*routine)
	maxLanes int // if it cannot use the widest registers
}

var kernels = []kernel{
	{name: "Scale", doc: "sets y = scale*x.", signature: signature{"y x", "n", "scale", false}, describe: scale},
	{name: "Blend", doc: "sets y = keep*y + scale*x.", signature: signature{"y x", "n", "keep scale", false}, describe: blend},
	{name: "Product", doc: "sets y = scale*a*b.", signature: signature{"y a b", "n", "scale", false}, describe: product},
	{name: "AddProduct", doc: "adds scale*a*b to y.", signature: signature{"y a b", "n", "scale", false}, describe: addProduct},
	{name: "Dot", doc: "returns the sum of a*b.", signature: signature{"a b", "n", "", true}, describe: dot},
	{name: "Largest", doc: "returns the maximum, and may overlook a NaN.", signature: signature{"x", "n", "", true}, describe: largest},
	{
		name: "Exp", doc: "sets x = exp((x-top)*scale), or 0 below about 2⁻⁶³, and returns the sum.",
		signature: signature{"x", "n", "top scale", true}, describe: exponentiate,
	},
	{
		name: "ScoresBack", doc: "sets p = exp(p-logSum), and then dp = p*(dp-mean).",
		signature: signature{"p dp", "n", "logSum mean", false}, describe: scoresBack,
	},
	{
		name: "Rotate", doc: "turns each pair (a, b) by an angle, the other way if sign is -1.",
		signature: signature{"a b cos sin", "n", "sign", false}, describe: rotate,
	},
	{name: "Gate", doc: "sets y = silu(gate)*up.", signature: signature{"y gate up", "n", "", false}, describe: gate},
	{name: "GateBack", doc: "replaces gate and up with their gradients.", signature: signature{"gate up dy", "n", "", false}, describe: gateBack},
	{name: "Damp", doc: "sets y = sigmoid(gate)*x.", signature: signature{"y gate x", "n", "", false}, describe: damp},
	{name: "DampBack", doc: "replaces gate with its gradient, and dy with that of x.", signature: signature{"gate dy x", "n", "", false}, describe: dampBack},
	{
		name: "AdamW", doc: "updates the moments, sets w = keep*w + rate*mean/(√(unbias*variance)+epsilon), and zeroes the gradient.",
		signature: signature{"w gradient mean variance", "n", "scale beta1 rest1 beta2 rest2 unbias epsilon rate keep", false}, describe: adamW,
	},
	{
		name: "Widen", doc: "turns each of n rows of a panel of bfloat16 pairs into two rows of floats.",
		signature: signature{"y pairs", "n", "", false}, describe: widen,
	},
	{
		name: "Transpose", doc: "turns 16 rows of n values, a multiple of 4, into n rows of 16. The strides are in bytes.",
		signature: signature{"y x", "yRow xRow n", "", false}, describe: transpose, maxLanes: 4,
	},
	{
		name: "Pack", doc: "copies rows of whole panels from x, where the panels are adjacent. The strides are in bytes.",
		signature: signature{"y x", "yRow yPanel xRow rows panels", "", false}, describe: pack,
	},
	{name: "Spin", doc: "does n multiply-adds in registers.", signature: signature{"", "n", "", true}, describe: spin},
}

var narrowKernel = kernel{
	name: "Narrow", doc: "rounds n floats, a multiple of 16, to bfloat16. Only a set with tiles for Pairs has it.",
	signature: signature{"pairs x", "n", "", false},
	describe: func(r *routine) {
		pairs, x := r.integer("pairs"), r.integer("x")
		r.repeat(r.integer("n"), width, func() {
			r.store(pairs.plus(0), r.let(narrow, r.load(r.vector(), x.plus(0), width)), width/2)
			r.advanceBy(pairs, 2*width)
			r.advanceBy(x, 4*width)
		})
	},
}

func scale(r *routine) {
	scale := r.float("scale")
	r.sweep(func(c cursor) { c.put("y", r.update(c.get("x"), multiply, scale)) })
}

func blend(r *routine) {
	keep, scale := r.float("keep"), r.float("scale")
	r.sweep(func(c cursor) { c.put("y", r.addProduct(r.update(c.get("y"), multiply, keep), c.get("x"), scale)) })
}

func product(r *routine) {
	scale := r.float("scale")
	r.sweep(func(c cursor) { c.put("y", r.update(r.update(c.get("a"), multiply, scale), multiply, c.get("b"))) })
}

func addProduct(r *routine) {
	scale := r.float("scale")
	r.sweep(func(c cursor) {
		c.put("y", r.addProduct(c.get("y"), r.update(c.get("a"), multiply, scale), c.get("b")))
	})
}

func dot(r *routine) {
	r.reduce(add, 0, func(c cursor) { r.addProduct(c.total, c.get("a"), c.get("b")) })
}

func largest(r *routine) {
	r.reduce(maximum, float32(math.Inf(-1)), func(c cursor) { r.update(c.total, maximum, c.get("x")) })
}

func exponentiate(r *routine) {
	top, scale := r.float("top"), r.float("scale")
	r.reduce(add, 0, func(c cursor) {
		power := r.exp(r.update(r.update(c.get("x"), subtract, top), multiply, scale))
		c.put("x", power)
		r.update(c.total, add, power)
	})
}

func scoresBack(r *routine) {
	logSum, mean := r.float("logSum"), r.float("mean")
	r.sweep(func(c cursor) {
		p := r.exp(r.update(c.get("p"), subtract, logSum))
		c.put("p", p)
		c.put("dp", r.update(r.update(c.get("dp"), subtract, mean), multiply, p))
	})
}

func rotate(r *routine) {
	sign := r.float("sign")
	r.sweep(func(c cursor) {
		a, b, cos, sin := c.get("a"), c.get("b"), c.get("cos"), r.update(c.get("sin"), multiply, sign)
		c.put("b", r.addProduct(r.let(multiply, b, cos), a, sin))
		c.put("a", r.addProduct(r.let(multiply, a, cos), b, r.update(sin, multiply, constant(-1))))
	})
}

func gate(r *routine) {
	r.sweep(func(c cursor) {
		g := c.get("gate")
		c.put("y", r.update(r.update(r.sigmoid(g), multiply, g), multiply, c.get("up")))
	})
}

func gateBack(r *routine) {
	r.sweep(func(c cursor) {
		g := c.get("gate")
		s := r.sigmoid(g)
		slope := r.update(r.let(subtract, constant(1), s), fused, g, constant(1))
		r.update(s, multiply, c.get("dy"))
		c.put("gate", r.update(r.update(slope, multiply, s), multiply, c.get("up")))
		c.put("up", r.update(s, multiply, g))
	})
}

func damp(r *routine) {
	r.sweep(func(c cursor) { c.put("y", r.update(r.sigmoid(c.get("gate")), multiply, c.get("x"))) })
}

func dampBack(r *routine) {
	r.sweep(func(c cursor) {
		s := r.sigmoid(c.get("gate"))
		rest := r.let(subtract, constant(1), s)
		c.put("dy", r.update(s, multiply, c.get("dy")))
		c.put("gate", r.update(r.update(rest, multiply, s), multiply, c.get("x")))
	})
}

func adamW(r *routine) {
	scale, unbias, epsilon, rate, keep := r.float("scale"), r.float("unbias"), r.float("epsilon"), r.float("rate"), r.float("keep")
	beta1, rest1, beta2, rest2 := r.float("beta1"), r.float("rest1"), r.float("beta2"), r.float("rest2")
	r.sweep(func(c cursor) {
		g := r.update(c.get("gradient"), multiply, scale)
		mean := r.addProduct(r.update(c.get("mean"), multiply, beta1), g, rest1)
		variance := r.addProduct(r.update(c.get("variance"), multiply, beta2), r.update(g, multiply, g), rest2)
		c.put("mean", mean)
		c.put("variance", variance)
		c.put("gradient", r.set(g, zero))
		spread := r.update(r.update(r.update(variance, multiply, unbias), squareRoot), add, epsilon)
		c.put("w", r.addProduct(r.update(c.get("w"), multiply, keep), r.update(mean, divide, spread), rate))
	})
}

// unpair replaces each pair of bfloat16 values with its first or its second, as a float.
func (r *routine) unpair(pairs vector, half int) vector {
	if half == 0 {
		return r.shiftLeft(pairs, 16)
	}
	return r.update(pairs, and, mask(0xffff0000))
}

func widen(r *routine) {
	y, pairs, v := r.integer("y"), r.integer("pairs"), r.vector()
	r.repeat(r.integer("n"), 1, func() {
		for half := range 2 {
			for lane := 0; lane < width; lane += r.lanes {
				r.store(y.plus(4*(half*width+lane)), r.unpair(r.load(v, pairs.plus(4*lane), r.lanes), half), r.lanes)
			}
		}
		r.advanceBy(y, 8*width)
		r.advanceBy(pairs, 4*width)
	})
}

func pack(r *routine) {
	const rowsAhead = 8 // hardware does not prefetch across short rows that are far apart
	y, x, yRow, yPanel, xRow := r.integer("y"), r.integer("x"), r.integer("yRow"), r.integer("yPanel"), r.integer("xRow")
	r.repeat(r.integer("rows"), 1, func() {
		to, from := r.clone(y), r.clone(x)
		r.repeat(r.integer("panels"), 1, func() {
			r.prefetch(address{base: from, index: xRow, scale: rowsAhead})
			for lane, v := 0, r.vector(); lane < width; lane += r.lanes {
				r.store(to.plus(4*lane), r.load(v, from.plus(4*lane), r.lanes), r.lanes)
			}
			r.advance(to, yPanel)
			r.advanceBy(from, 4*width)
		})
		r.advance(y, yRow)
		r.advance(x, xRow)
	})
}

func transpose(r *routine) {
	x, xRow, yRow := r.integer("x"), r.integer("xRow"), r.integer("yRow")
	y := r.comb(r.integer("y"), yRow, r.lanes)
	r.repeat(r.integer("n"), r.lanes, func() {
		from := r.clone(x)
		for row := 0; row < width; row += r.lanes {
			r.scope(func() {
				square := make([]vector, r.lanes)
				for i := range square {
					square[i] = r.load(r.vector(), from.plus(0), r.lanes)
					r.advance(from, xRow)
				}
				for i, column := range r.transposed(square) {
					r.store(y.at(i).plus(4*row), column, r.lanes)
				}
			})
		}
		r.advanceBy(x, 4*r.lanes)
		for range r.lanes {
			r.advanceComb(y, yRow)
		}
	})
}

func (r *routine) transposed(square []vector) []vector {
	for round := 1; round < len(square); round *= 2 {
		var zipped []vector
		for i, upper := range square[len(square)/2:] {
			zipped = append(zipped, r.let(zipLow, square[i], upper), r.let(zipHigh, square[i], upper))
		}
		square = zipped
	}
	return square
}

func spin(r *routine) {
	chains := 12 // more than a multiply-add's latency times the number of units, which is greatest with NEON
	if r.lanes == 4 {
		chains = 24
	}
	factor, sums := r.let(move, constant(0.5)), make([]vector, chains)
	for i := range sums {
		sums[i] = r.let(zero)
	}
	r.repeat(r.integer("n"), chains*r.lanes, func() {
		for _, sum := range sums {
			r.addProduct(sum, factor, factor)
		}
	})
	r.emit(instruction{op: result, a: sums[0], parameter: r.output})
}
