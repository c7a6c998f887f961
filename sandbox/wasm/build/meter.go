package main

import (
	"fmt"
	"slices"

	"skillslate/sandbox/wasm/abi"
)

const (
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opCall         = 0x10
	opCallIndirect = 0x11
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstAccess  = 0x28
	opLastAccess   = 0x3e
	opMemorySize   = 0x3f
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32GeU       = 0x4f
	opI32Add       = 0x6a
	opLastPlain    = 0xc4
	opPrefix       = 0xfc

	prefixedCopy = 10
	prefixedFill = 11

	typeI32  = 0x7f
	typeVoid = 0x40
)

// A meter makes every loop count its turns and call the host now and then, which is how a time limit is kept.
//
// Go compiles a function to one loop around a table of its basic blocks, and every jump to a turn
// of that loop. The meter also turns forward jumps into plain branches, so they cost no turn.
type meter struct {
	tick int // index of the host's function
	fuel int // index of the global that counts
}

func (m meter) functions(section reader) ([]byte, error) {
	count := section.number()
	out := appendNumber(nil, count)
	for range count {
		body, err := m.function(reader{section.sized()})
		if err != nil {
			return nil, err
		}
		out = appendSized(out, body)
	}
	return out, nil
}

// An instruction has its first immediate in arg, and those of a br_table in labels.
type instruction struct {
	op     byte
	arg    int
	labels []int
	at     int // offset in the output
}

func (m meter) function(in reader) ([]byte, error) {
	body := in.rest
	for range in.number() { // locals
		in.number()
		in.byte()
	}
	out := slices.Clone(body[:len(body)-len(in.rest)])
	var (
		open     = []int{0} // the enclosing blocks, each known by the offset that it starts at
		loop     = -1       // the loop around the table
		table    []int      // for each of Go's basic blocks, the block whose end it follows
		previous [2]instruction
	)
	labelled := func(label int) int { return open[len(open)-1-label] }
	for len(in.rest) > 0 {
		encoded := in.rest
		next, err := decode(&in)
		if err != nil {
			return nil, err
		}
		next.at = len(out)
		out = append(out, encoded[:len(encoded)-len(in.rest)]...)
		switch {
		case next.op == opBlock, next.op == opIf:
			open = append(open, len(out))
		case next.op == opLoop:
			if open = append(open, len(out)); table == nil {
				loop = len(out)
			}
			out = m.appendCount(out)
		case next.op == opEnd:
			open = open[:len(open)-1]
		case next.op == opBrTable && table == nil && previous[1].is(opLocalGet, 0):
			for _, label := range next.labels {
				table = append(table, labelled(label))
			}
		case next.op == opBr && table != nil && labelled(next.arg) == loop &&
			previous[0].op == opI32Const && previous[1].is(opLocalSet, 0):
			if depth, ahead := slices.BinarySearch(open, table[previous[0].arg]); ahead {
				out = appendNumber(append(out[:previous[0].at], opBr), len(open)-1-depth)
			}
		}
		previous = [2]instruction{previous[1], next}
	}
	return out, nil
}

func (i instruction) is(op byte, arg int) bool { return i.op == op && i.arg == arg }

func (m meter) appendCount(out []byte) []byte {
	fuel := byte(m.fuel) // Go has eight globals, so the index is one byte
	out = append(out, opGlobalGet, fuel, opI32Const, 1, opI32Add, opGlobalSet, fuel, opGlobalGet, fuel, opI32Const)
	out = append(out, abi.TickInterval&0x7f|0x80, abi.TickInterval>>7&0x7f|0x80, abi.TickInterval>>14)
	out = append(out, opI32GeU, opIf, typeVoid, opI32Const, 0, opGlobalSet, fuel, opCall)
	return append(appendNumber(out, m.tick), opEnd)
}

func decode(in *reader) (instruction, error) {
	i := instruction{op: in.byte()}
	switch op := i.op; {
	case op == opBrTable:
		for range in.number() + 1 {
			i.labels = append(i.labels, in.number())
		}
	case op == opCallIndirect, opFirstAccess <= op && op <= opLastAccess:
		in.number()
		in.number()
	case opBlock <= op && op <= opIf, op == opBr, op == opBrIf, op == opCall,
		opLocalGet <= op && op <= opGlobalSet, opMemorySize <= op && op <= opI64Const:
		i.arg = in.number()
	case op == opF32Const:
		in.take(4)
	case op == opF64Const:
		in.take(8)
	case op == opPrefix:
		switch in.number() {
		case prefixedCopy:
			in.take(2)
		case prefixedFill:
			in.take(1)
		}
	case op > opLastPlain:
		return i, fmt.Errorf("the meter does not know opcode %#x", op)
	}
	return i, nil
}
