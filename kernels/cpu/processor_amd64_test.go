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

func (p *processor) lane(o *operand, i int) *uint32 {
	switch o.kind {
	case 'v':
		return &p.vectors[o.register][:o.lanes][i]
	case 'c':
		return &o.constant[i]
	case 'f':
		return &p.frame[o.number/4+i]
	}
	base := p.integers[o.register]
	return (*uint32)(unsafe.Add(base.pointer, base.value+p.integers[o.index].value*o.indexFactor+o.number+4*i))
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
	var result [16]uint32
	for lane := range lanes {
		result[lane] = p.compute(i, lane, lanes)
	}
	if to.kind == 'v' {
		p.vectors[to.register] = result
		return
	}
	for lane := range lanes {
		*p.lane(to, lane) = result[lane]
	}
}

func (p *processor) compute(i *instruction, lane, lanes int) uint32 {
	bits := func(operand, lane int) uint32 { return *p.lane(&i.operands[operand], lane) }
	float := func(operand int) float32 { return math.Float32frombits(bits(operand, lane)) }
	half := func(operand, shift int) float32 { return kernels.FromBFloat16(uint16(bits(operand, lane) >> shift)) }
	immediate := i.operands[0].number
	switch i.name {
	case "VMOVUPS", "VMOVSS":
		return bits(0, lane)
	case "VBROADCASTSS":
		return bits(0, 0)
	case "VXORPS":
		return bits(1, lane) ^ bits(0, lane)
	case "VANDPS":
		return bits(1, lane) & bits(0, lane)
	case "VPSLLD":
		return bits(1, lane) << immediate
	case "VEXTRACTF64X4", "VEXTRACTF128":
		return bits(1, immediate*lanes+lane)
	case "VPERMILPS":
		return bits(1, lane&^3+immediate>>(lane%4*2)&3)
	case "VUNPCKLPS":
		return bits(1-lane%2, lane&^3+lane%4/2)
	case "VUNPCKHPS":
		return bits(1-lane%2, lane&^3+lane%4/2+2)
	case "VMAXPS":
		if float(1) > float(0) {
			return bits(1, lane)
		}
		return bits(0, lane)
	case "VADDPS":
		return math.Float32bits(float(1) + float(0))
	case "VSUBPS":
		return math.Float32bits(float(1) - float(0))
	case "VMULPS":
		return math.Float32bits(float(1) * float(0))
	case "VDIVPS":
		return math.Float32bits(float(1) / float(0))
	case "VSQRTPS":
		return math.Float32bits(float32(math.Sqrt(float64(float(0)))))
	case "VFMADD231PS":
		return math.Float32bits(simd.FMA(float(1), float(0), float(2)))
	case "VFMADD213PS":
		return math.Float32bits(simd.FMA(float(1), float(2), float(0)))
	case "VDPBF16PS":
		return math.Float32bits(simd.FMA(half(1, 0), half(0, 0), simd.FMA(half(1, 16), half(0, 16), float(2))))
	case "VCVTNEPS2BF16":
		narrow := func(lane int) uint32 { return uint32(kernels.ToBFloat16(math.Float32frombits(bits(0, lane)))) }
		return narrow(2*lane) | narrow(2*lane+1)<<16
	}
	panic("the interpreter lacks " + i.name)
}
