package cpu

import (
	"math"
	"reflect"
	"strings"
	"unsafe"

	"skillslate/kernels"
	"skillslate/kernels/cpu/simd"
)

// An integer is a number, or an offset from a pointer.
type integer struct {
	pointer unsafe.Pointer
	value   int
}

type processor struct {
	integers [14]integer
	vectors  [32][16]uint32
	slots    [16]integer
	frame    [32]uint32
}

func call(code []instruction, arguments []reflect.Value) (result float32) {
	var p processor
	offset, negative := 0, false
	for _, argument := range arguments {
		switch argument.Kind() {
		case reflect.Pointer:
			p.slots[offset/8].pointer = argument.UnsafePointer()
		case reflect.Int:
			p.slots[offset/8].value = int(argument.Int())
		default:
			p.frame[offset/4] = math.Float32bits(float32(argument.Float()))
		}
		offset += int(argument.Type().Size())
	}
	for next := 0; next < len(code); next++ {
		i := &code[next]
		switch o := i.operands; i.name {
		case "MOVQ":
			p.integers[o[1].register] = p.integer(&o[0])
		case "ADDQ":
			p.integers[o[1].register].value += p.integer(&o[0]).value
		case "SUBQ":
			p.integers[o[1].register].value -= p.integer(&o[0]).value
			negative = p.integers[o[1].register].value < 0
		case "JLT", "JGE":
			if negative == (i.name == "JLT") {
				next = i.target
			}
		case "PREFETCHT1", "VZEROUPPER":
		default:
			if !strings.HasSuffix(i.name, ":") {
				p.execute(i)
			}
		}
	}
	return math.Float32frombits(p.frame[roundUp(offset, 8)/4])
}

func (p *processor) integer(o *operand) integer {
	switch o.kind {
	case '$':
		return integer{value: o.number}
	case 'f':
		return p.slots[o.number/8]
	}
	return p.integers[o.register]
}

// lanes returns the first n of an operand in memory, or all of a register.
func (p *processor) lanes(o *operand, n int) []uint32 {
	switch o.kind {
	case 'v':
		return p.vectors[o.register][:o.lanes]
	case 'c':
		return o.constant
	case 'f':
		return p.frame[o.number/4:][:n]
	case 'm':
		base := p.integers[o.register]
		return unsafe.Slice((*uint32)(unsafe.Add(base.pointer, base.value+p.integers[o.index].value*o.indexFactor+o.number)), n)
	}
	return nil
}

// execute runs a vector instruction, which clears the lanes of a register that it does not write.
func (p *processor) execute(i *instruction) {
	to := &i.operands[len(i.operands)-1]
	lanes := to.lanes
	if i.name == "VMOVSS" {
		lanes = 1
	} else if to.kind != 'v' {
		lanes = i.operands[0].lanes
	}
	read := lanes
	if i.name == "VBROADCASTSS" {
		read = 1
	}
	var in [3][]uint32
	for n := range i.operands {
		in[n] = p.lanes(&i.operands[n], read)
	}
	var result [16]uint32
	if compute(result[:lanes], i.name, in[0], in[1], in[2], i.operands[0].number); to.kind == 'v' {
		p.vectors[to.register] = result
	} else {
		copy(p.lanes(to, lanes), result[:])
	}
}

func float(bits uint32) float32 { return math.Float32frombits(bits) }

func bitsOf(value float32) uint32 { return math.Float32bits(value) }

// compute has the operands in the order of Go's assembler.
func compute(out []uint32, name string, a, b, c []uint32, immediate int) {
	each := func(lane func(i int) uint32) {
		for i := range out {
			out[i] = lane(i)
		}
	}
	half := func(pair uint32, shift int) float32 { return kernels.FromBFloat16(uint16(pair >> shift)) }
	switch name {
	case "VMOVUPS", "VMOVSS":
		copy(out, a)
	case "VBROADCASTSS":
		each(func(int) uint32 { return a[0] })
	case "VXORPS":
		each(func(i int) uint32 { return b[i] ^ a[i] })
	case "VANDPS":
		each(func(i int) uint32 { return b[i] & a[i] })
	case "VPSLLD":
		each(func(i int) uint32 { return b[i] << immediate })
	case "VEXTRACTF64X4", "VEXTRACTF128":
		copy(out, b[immediate*len(out):])
	case "VPERMILPS":
		each(func(i int) uint32 { return b[i&^3+immediate>>(i%4*2)&3] })
	case "VUNPCKLPS":
		each(func(i int) uint32 { return [...][]uint32{b, a}[i%2][i&^3+i%4/2] })
	case "VUNPCKHPS":
		each(func(i int) uint32 { return [...][]uint32{b, a}[i%2][i&^3+i%4/2+2] })
	case "VMAXPS":
		each(func(i int) uint32 {
			if float(b[i]) > float(a[i]) {
				return b[i]
			}
			return a[i]
		})
	case "VADDPS":
		each(func(i int) uint32 { return bitsOf(float(b[i]) + float(a[i])) })
	case "VSUBPS":
		each(func(i int) uint32 { return bitsOf(float(b[i]) - float(a[i])) })
	case "VMULPS":
		each(func(i int) uint32 { return bitsOf(float(b[i]) * float(a[i])) })
	case "VDIVPS":
		each(func(i int) uint32 { return bitsOf(float(b[i]) / float(a[i])) })
	case "VSQRTPS":
		each(func(i int) uint32 { return bitsOf(float32(math.Sqrt(float64(float(a[i]))))) })
	case "VFMADD231PS":
		each(func(i int) uint32 { return bitsOf(simd.FMA(float(b[i]), float(a[i]), float(c[i]))) })
	case "VFMADD213PS":
		each(func(i int) uint32 { return bitsOf(simd.FMA(float(b[i]), float(c[i]), float(a[i]))) })
	case "VDPBF16PS":
		each(func(i int) uint32 {
			return bitsOf(simd.FMA(half(b[i], 0), half(a[i], 0), simd.FMA(half(b[i], 16), half(a[i], 16), float(c[i]))))
		})
	case "VCVTNEPS2BF16":
		narrow := func(i int) uint32 { return uint32(kernels.ToBFloat16(float(a[i]))) }
		each(func(i int) uint32 { return narrow(2*i) | narrow(2*i+1)<<16 })
	default:
		panic("the interpreter lacks " + name)
	}
}
