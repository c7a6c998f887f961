package main

import (
	"fmt"
	"math/bits"
	"slices"
)

// Go's assembler lacks most floating-point vector instructions. These are their encodings for four lanes.
var neonEncodings = map[opcode]struct {
	name string
	word int
}{
	add: {"FADD", 0x4e20d400}, subtract: {"FSUB", 0x4ea0d400}, multiply: {"FMUL", 0x6e20dc00}, divide: {"FDIV", 0x6e20fc00},
	maximum: {"FMAX", 0x4e20f400}, squareRoot: {"FSQRT", 0x6ea1f800},
}

// The translation keeps these registers for itself. Constants are in the vector registers below the spare one.
const (
	neonSpareInteger = "R19"
	neonSpareVector  = 31
)

type neon struct {
	listing
	constants []uint32
}

func writeNEON(routines []*routine) string {
	var w neon
	w.WriteString("#include \"textflag.h\"\n")
	for _, r := range routines {
		w.begin(r)
		w.loadConstants(r)
		for _, i := range r.code {
			w.translate(i)
		}
		w.line("RET")
	}
	return w.String()
}

func (w *neon) loadConstants(r *routine) {
	w.constants = nil
	highest := 0
	for _, i := range r.code {
		highest = max(highest, i.d.register)
		for _, v := range []vector{i.a, i.b, i.c} {
			if v.constant && !slices.Contains(w.constants, v.bits) {
				w.constants = append(w.constants, v.bits)
				w.line("MOVD $%#x, %s", v.bits, neonSpareInteger)
				w.line("VDUP %s, V%d.S4", neonSpareInteger, w.register(v))
			}
		}
	}
	if highest >= neonSpareVector-len(w.constants) {
		panic(r.name + " needs too many registers")
	}
}

func (w *neon) register(v vector) int {
	if v.constant {
		return neonSpareVector - 1 - slices.Index(w.constants, v.bits)
	}
	return v.register
}

// base returns a register that holds an address but for its offset.
func (w *neon) base(a address) string {
	if a.scale == 0 {
		return fmt.Sprintf("R%d", a.base.register)
	}
	w.line("ADD R%d<<%d, R%d, %s", a.index.register, bits.TrailingZeros(uint(a.scale)), a.base.register, neonSpareInteger)
	return neonSpareInteger
}

func (w *neon) translate(i instruction) {
	x, y := i.x.register, i.y.register
	transfer := map[int]string{1: "FMOVS", 4: "FMOVQ"}[i.n]
	switch i.op {
	case fetch:
		w.line("MOVD %s, R%d", i.parameter.slot(), x)
	case copyOf:
		w.line("MOVD R%d, R%d", y, x)
	case advance:
		w.line("ADD R%d, R%d", y, x)
	case advanceBy:
		w.line("ADD $%d, R%d", i.n, x)
	case beginLoop:
		w.line("SUBS $%d, R%d", i.n, x)
		w.line("BLT done%d", i.label)
		w.label("loop", i)
	case endLoop:
		w.line("SUBS $%d, R%d", i.n, x)
		w.line("BGE loop%d", i.label)
		w.label("done", i)
		w.line("ADD $%d, R%d", i.n, x)
	case prefetch:
		w.line("PRFM %d(%s), PLDL2KEEP", i.at.offset, w.base(i.at))
	case splat:
		w.line("FMOVS %s, F%d", i.parameter.slot(), i.d.register)
		w.line("VDUP V%d.S[0], V%[1]d.S4", i.d.register)
	case broadcast:
		w.line("VLD1R (%s), [V%d.S4]", w.base(i.at), i.d.register)
	case load:
		w.line("%s %d(%s), F%d", transfer, i.at.offset, w.base(i.at), i.d.register)
	case store:
		w.line("%s F%d, %d(%s)", transfer, i.a.register, i.at.offset, w.base(i.at))
	case result:
		w.line("FMOVS F%d, %s", i.a.register, i.parameter.slot())
	default:
		w.arithmetic(i)
	}
}

func (w *neon) move(to, from int) { w.line("VMOV V%d.B16, V%d.B16", from, to) }

func (w *neon) arithmetic(i instruction) {
	d, a, b := w.register(i.d), w.register(i.a), w.register(i.b)
	switch i.op {
	case zero:
		w.line("VMOVI $0, V%d.B16", d)
	case move:
		w.move(d, a)
	case fused:
		if i.d == i.c {
			w.line("VFMLA V%d.S4, V%d.S4, V%d.S4", b, a, d)
		} else {
			w.move(neonSpareVector, w.register(i.c))
			w.line("VFMLA V%d.S4, V%d.S4, V%d.S4", b, a, neonSpareVector)
			w.move(d, neonSpareVector)
		}
	case and:
		w.line("VAND V%d.B16, V%d.B16, V%d.B16", b, a, d)
	case shiftLeft:
		w.line("VSHL $%d, V%d.S4, V%d.S4", i.n, a, d)
	case slide:
		w.line("VEXT $%d, V%d.B16, V%[2]d.B16, V%d.B16", 4*i.n, a, d)
	case zipLow:
		w.line("VZIP1 V%d.S4, V%d.S4, V%d.S4", b, a, d)
	case zipHigh:
		w.line("VZIP2 V%d.S4, V%d.S4, V%d.S4", b, a, d)
	case squareRoot:
		w.line("WORD $%#x // %s V%d, V%d", neonEncodings[i.op].word|a<<5|d, neonEncodings[i.op].name, a, d)
	default:
		w.line("WORD $%#x // %s V%d, V%d, V%d", neonEncodings[i.op].word|b<<16|a<<5|d, neonEncodings[i.op].name, b, a, d)
	}
}
