package main

import (
	"fmt"
	"slices"
)

const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opI64Load      = 0x29
	opI32Load8U    = 0x2d
	opFirstStore   = 0x36
	opI64Store     = 0x37
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opI32Eq        = 0x46
	opI32LeU       = 0x4d
	opI32GeU       = 0x4f
	opI64Eq        = 0x51
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI64Add       = 0x7c
	opI32WrapI64   = 0xa7
	opI64ExtendU   = 0xad
	opLastPlain    = 0xc4
	opPrefix       = 0xfc

	prefixedCopy = 10
	prefixedFill = 11

	typeI32  = 0x7f
	typeVoid = 0x40
)

// An instruction's arg is its index, label, constant or block type, or the offset of a memory access.
type instruction struct {
	op     byte
	arg    int
	labels []int  // of a br_table
	raw    []byte // immediates that no pass looks at
}

func do(op byte, arg int) instruction { return instruction{op: op, arg: arg} }

func (i instruction) is(op byte, arg int) bool { return i.op == op && i.arg == arg }

func (i instruction) isAccess() bool { return opFirstLoad <= i.op && i.op <= opLastStore }

// nesting is how many blocks the instruction opens.
func (i instruction) nesting() int {
	switch i.op {
	case opBlock, opLoop, opIf:
		return 1
	case opEnd:
		return -1
	}
	return 0
}

// anyArg matches any argument in a pattern.
const anyArg = -1 << 62

func startsWith(code []instruction, pattern ...instruction) bool {
	return len(code) >= len(pattern) && slices.EqualFunc(code[:len(pattern)], pattern, func(i, want instruction) bool {
		return i.op == want.op && (want.arg == anyArg || i.arg == want.arg)
	})
}

func hasIndex(op byte) bool {
	return opBlock <= op && op <= opIf || op == opBr || op == opBrIf || op == opCall ||
		opLocalGet <= op && op <= opGlobalSet || op == opMemorySize || op == opMemoryGrow
}

func decode(in reader) (code []instruction, err error) {
	for len(in.rest) > 0 {
		i := instruction{op: in.byte()}
		switch {
		case hasIndex(i.op):
			i.arg = in.number()
		case i.isAccess():
			in.number() // the alignment, which is only a hint
			i.arg = in.number()
		case i.op == opI32Const, i.op == opI64Const:
			i.arg = in.signed()
		case i.op == opBrTable:
			for range in.number() + 1 {
				i.labels = append(i.labels, in.number())
			}
		case i.op == opCallIndirect:
			i.raw = in.take(2) // Go's one type of function, and its one table
		case i.op == opF32Const:
			i.raw = in.take(4)
		case i.op == opF64Const:
			i.raw = in.take(8)
		case i.op == opPrefix:
			i.raw = in.take(1 + map[byte]int{prefixedCopy: 2, prefixedFill: 1}[in.rest[0]])
		case i.op > opLastPlain:
			return nil, fmt.Errorf("unknown opcode %#x", i.op)
		}
		code = append(code, i)
	}
	return code, nil
}

func encode(out []byte, code []instruction) []byte {
	for _, i := range code {
		out = append(append(out, i.op), i.raw...)
		switch {
		case hasIndex(i.op):
			out = appendNumber(out, i.arg)
		case i.isAccess():
			out = appendNumber(append(out, 0), i.arg)
		case i.op == opI32Const, i.op == opI64Const:
			out = appendSigned(out, i.arg)
		case i.op == opBrTable:
			out = appendNumber(out, len(i.labels)-1)
			for _, label := range i.labels {
				out = appendNumber(out, label)
			}
		}
	}
	return out
}
