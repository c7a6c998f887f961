package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var x86Integers = strings.Fields("AX BX CX DX SI DI R8 R9 R10 R11 R12 R13 R14 R15")

var x86Binary = map[opcode]string{
	add: "VADDPS", subtract: "VSUBPS", multiply: "VMULPS", divide: "VDIVPS", maximum: "VMAXPS", and: "VANDPS",
	zipLow: "VUNPCKLPS", zipHigh: "VUNPCKHPS",
}

// x86 writes AVX2 or AVX-512, which differ only in the size and number of their registers.
type x86 struct {
	listing
	lanes     int
	constants map[uint32]bool
}

func writeX86(routines []*routine) string {
	w := x86{constants: map[uint32]bool{}}
	w.WriteString("#include \"textflag.h\"\n")
	for _, r := range routines {
		w.lanes = r.lanes
		w.begin(r)
		for _, i := range r.code {
			w.translate(i)
		}
		w.line("VZEROUPPER")
		w.line("RET")
	}
	for _, bits := range slices.Sorted(maps.Keys(w.constants)) {
		w.WriteString("\n")
		size := 4 * routines[0].lanes
		for offset := 0; offset < size; offset += 8 {
			fmt.Fprintf(&w, "DATA c%08x<>+%d(SB)/8, $0x%08[1]x%08[1]x\n", bits, offset)
		}
		fmt.Fprintf(&w, "GLOBL c%08x<>(SB), RODATA|NOPTR, $%d\n", bits, size)
	}
	return w.String()
}

func x86Register(v vector, lanes int) string {
	return fmt.Sprintf("%c%d", "XYZ"[lanes/8], v.register)
}

func (w *x86) operand(v vector) string {
	if v.constant {
		w.constants[v.bits] = true
		return fmt.Sprintf("c%08x<>(SB)", v.bits)
	}
	return x86Register(v, w.lanes)
}

func x86Address(a address) string {
	text := fmt.Sprintf("%d(%s)", a.offset, x86Integers[a.base.register])
	if a.scale != 0 {
		text += fmt.Sprintf("(%s*%d)", x86Integers[a.index.register], a.scale)
	}
	return text
}

func x86Move(lanes int) string {
	if lanes == 1 {
		return "VMOVSS"
	}
	return "VMOVUPS"
}

func (w *x86) translate(i instruction) {
	x, y := x86Integers[i.x.register], x86Integers[i.y.register]
	switch i.op {
	case fetch:
		w.line("MOVQ %s, %s", i.parameter.slot(), x)
	case copyOf:
		w.line("MOVQ %s, %s", y, x)
	case advance:
		w.line("ADDQ %s, %s", y, x)
	case advanceBy:
		w.line("ADDQ $%d, %s", i.n, x)
	case beginLoop:
		w.line("SUBQ $%d, %s", i.n, x)
		w.line("JLT done%d", i.label)
		w.label("loop", i)
	case endLoop:
		w.line("SUBQ $%d, %s", i.n, x)
		w.line("JGE loop%d", i.label)
		w.label("done", i)
		w.line("ADDQ $%d, %s", i.n, x)
	case prefetch:
		w.line("PREFETCHT1 %s", x86Address(i.at))
	case splat:
		w.line("VBROADCASTSS %s, %s", i.parameter.slot(), w.operand(i.d))
	case broadcast:
		w.line("VBROADCASTSS %s, %s", x86Address(i.at), w.operand(i.d))
	case load:
		w.line("%s %s, %s", x86Move(i.n), x86Address(i.at), x86Register(i.d, i.n))
	case store:
		w.line("%s %s, %s", x86Move(i.n), x86Register(i.a, i.n), x86Address(i.at))
	case result:
		w.line("VMOVSS %s, %s", x86Register(i.a, 1), i.parameter.slot())
	default:
		w.arithmetic(i)
	}
}

func (w *x86) arithmetic(i instruction) {
	d, a, b := w.operand(i.d), w.operand(i.a), w.operand(i.b)
	switch i.op {
	case zero:
		w.line("VXORPS %s, %[1]s, %[1]s", d)
	case move:
		w.line("VMOVUPS %s, %s", a, d)
	case squareRoot:
		w.line("VSQRTPS %s, %s", a, d)
	case fused:
		if i.d == i.c {
			w.line("VFMADD231PS %s, %s, %s", b, a, d)
		} else {
			w.line("VFMADD213PS %s, %s, %s", w.operand(i.c), b, d)
		}
	case shiftLeft:
		w.line("VPSLLD $%d, %s, %s", i.n, a, d)
	case slide:
		form := map[int]string{8: "VEXTRACTF64X4 $1", 4: "VEXTRACTF128 $1", 2: "VPERMILPS $14", 1: "VPERMILPS $1"}[i.n]
		w.line("%s, %s, %s", form, x86Register(i.a, 2*i.n), x86Register(i.d, i.n))
	case dotPairs:
		w.evex(0x52, i.d.register, i.a.register, i.b.register, fmt.Sprintf("VDPBF16PS %s, %s, %s", b, a, d))
	case narrow:
		w.evex(0x72, i.d.register, 0, i.a.register, fmt.Sprintf("VCVTNEPS2BF16 %s, %s", a, x86Register(i.d, 8)))
	default:
		if i.a.constant { // only the second operand can be in memory
			w.line("VMOVUPS %s, %s", a, d)
			a = d
		}
		w.line("%s %s, %s, %s", x86Binary[i.op], b, a, d)
	}
}

// evex encodes an EVEX.512.F3.0F38.W0 instruction on registers, for those that Go's assembler lacks.
func (w *x86) evex(code, reg, source, rm int, text string) {
	inverted := func(register, bit int) int { return ^register >> bit & 1 }
	first := inverted(reg, 3)<<7 | inverted(rm, 4)<<6 | inverted(rm, 3)<<5 | inverted(reg, 4)<<4 | 0x02
	second := (^source&15)<<3 | 0x06
	third := 0x40 | inverted(source, 4)<<3
	modRM := 0xc0 | (reg&7)<<3 | rm&7
	w.line("LONG $0x%02x%02x%02x62; WORD $0x%02x%02x // %s", third, second, first, modRM, code, text)
}
