package main

import "fmt"

// Each result is converted, which forbids the compiler to fuse it with the next operation.
var goForms = map[opcode]string{
	move: "%[1]s", add: "float32(%[1]s + %[2]s)", subtract: "float32(%[1]s - %[2]s)", multiply: "float32(%[1]s * %[2]s)",
	divide: "float32(%[1]s / %[2]s)", maximum: "max(%[1]s, %[2]s)", squareRoot: "float32(math.Sqrt(float64(%[1]s)))",
	fused: "FMA(%[1]s, %[2]s, %[3]s)", and: "math.Float32frombits(math.Float32bits(%[1]s) & math.Float32bits(%[2]s))",
	shiftLeft: "math.Float32frombits(math.Float32bits(%[1]s) << %[4]d)",
}

// writeGo gives a register one lane. A pointer is an offset from its parameter, since Go's may not pass an array's end.
func writeGo(routines []*routine) string {
	var w listing
	w.WriteString("package simd\n\nimport \"math\"\n")
	for _, r := range routines {
		vectors, integers := 0, 0
		for _, i := range r.code {
			vectors, integers = max(vectors, i.d.register+1), max(integers, i.x.register+1)
		}
		w.line("\nfunc %s%s {", r.name, r.goSignature())
		w.line("var v [%d]float32\nvar r [%d]int", vectors, integers)
		for _, i := range r.code {
			if i.op != prefetch {
				w.line("%s", goStatement(i))
			}
		}
		w.line("}")
	}
	return w.String()
}

func goOperand(v vector) string {
	if v.constant {
		return fmt.Sprintf("math.Float32frombits(%#x)", v.bits)
	}
	return fmt.Sprintf("v[%d]", v.register)
}

func goAddress(a address) string {
	if a.scale != 0 {
		return fmt.Sprintf("*at(%s, r[%d]+r[%d]*%d+%d)", a.base.into, a.base.register, a.index.register, a.scale, a.offset)
	}
	return fmt.Sprintf("*at(%s, r[%d]+%d)", a.base.into, a.base.register, a.offset)
}

func goStatement(i instruction) string {
	x, y, d, a := i.x.register, i.y.register, goOperand(i.d), goOperand(i.a)
	switch i.op {
	case fetch:
		if i.x.into != "" {
			return fmt.Sprintf("r[%d] = 0", x)
		}
		return fmt.Sprintf("r[%d] = %s", x, i.parameter.name)
	case copyOf:
		return fmt.Sprintf("r[%d] = r[%d]", x, y)
	case advance:
		return fmt.Sprintf("r[%d] += r[%d]", x, y)
	case advanceBy:
		return fmt.Sprintf("r[%d] += %d", x, i.n)
	case beginLoop:
		return fmt.Sprintf("for ; r[%d] >= %d; r[%[1]d] -= %[2]d {", x, i.n)
	case endLoop:
		return "}"
	case splat:
		return d + " = " + i.parameter.name
	case broadcast, load:
		return d + " = " + goAddress(i.at)
	case store:
		return goAddress(i.at) + " = " + a
	case result:
		return "return " + a
	case zero:
		return d + " = 0"
	}
	return d + " = " + fmt.Sprintf(goForms[i.op], a, goOperand(i.b), goOperand(i.c), i.n)
}
