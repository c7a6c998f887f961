package main

// wazero checks the bounds of each memory access, unless it has checked a higher offset from the very same value.
// Most of Go's accesses are to its stack frame, each through an address worked out afresh. Here they are all made
// offsets from one local, which is checked once for the highest.

// pushed is the size of the return address that a call puts below the frame. The local points there.
const pushed = 8

var (
	frameAddress = []instruction{do(opLocalGet, spLocal), do(opI64ExtendU, 0), do(opI64Const, anyArg), do(opI64Add, 0), do(opI32WrapI64, 0)}
	pushReturn   = []instruction{
		do(opLocalGet, spLocal), do(opI32Const, pushed), do(opI32Sub, 0), do(opLocalTee, spLocal), do(opGlobalSet, spGlobal),
		do(opLocalGet, spLocal), do(opI64Const, anyArg), do(opI64Store, 0),
	}
)

// shareFrameChecks rewrites a function that has Go's conventions. base is a new local.
func shareFrameChecks(code []instruction, base int) (out []instruction) {
	sync := []instruction{do(opLocalGet, spLocal), do(opI32Const, pushed), do(opI32Sub, 0), do(opLocalSet, base)}
	var probes []int // where in out, since the stack pointer last changed
	highest, probed := 0, false
	frameEnds := func() {
		for _, at := range probes {
			out[at].arg = highest
		}
		probes, highest, probed = nil, 0, false
	}
	for at := 0; at < len(code); at++ {
		i := code[at]
		if length, offset, user := frameAccess(code[at:]); user != nil {
			user.arg += offset + pushed
			if !probed {
				out = append(out, do(opLocalGet, base), do(opI64Load, 0), do(opDrop, 0))
				probes, probed = append(probes, len(out)-2), true
			}
			out, highest, at = append(out, do(opLocalGet, base)), max(highest, user.arg), at+length-1
			continue
		}
		switch {
		case startsWith(code[at:], pushReturn...):
			out = append(out, do(opLocalGet, base), do(opLocalTee, spLocal), do(opGlobalSet, spGlobal), do(opLocalGet, base))
			at += len(pushReturn) - 1
			out = append(append(out, code[at-1], code[at]), sync...)
			frameEnds()
		case i.is(opLocalSet, spLocal), i.is(opLocalTee, spLocal):
			out = append(append(out, i), sync...)
			frameEnds()
		default:
			out, probed = append(out, i), probed && i.op != opEnd && i.op != opLoop
		}
	}
	frameEnds()
	return out
}

// frameAccess finds whether code starts with an address in the frame: its length, its offset, and the load or store that uses it.
func frameAccess(code []instruction) (length, offset int, user *instruction) {
	switch {
	case startsWith(code, frameAddress...) && code[2].arg >= 0:
		length, offset = len(frameAddress), code[2].arg
	case code[0].is(opLocalGet, spLocal):
		length = 1
	default:
		return 0, 0, nil
	}
	return length, offset, accessTo(code[length:])
}

// accessTo returns the load or store, if any, whose address is on the stack as code starts.
func accessTo(code []instruction) *instruction {
	above := 0 // values on the stack over the address
	for at := 0; ; at++ {
		takes, ok := operands(code[at])
		switch {
		case code[at].isAccess() && takes == above+1:
			return &code[at]
		case !ok, takes > above:
			return nil
		}
		above += 1 - takes
	}
}

// operands returns how many values an instruction takes, and whether all that it does with them is to give one.
func operands(i instruction) (takes int, gives bool) {
	within := func(first, last byte) bool { return first <= i.op && i.op <= last }
	switch {
	case i.op == opLocalGet, i.op == opGlobalGet, within(opI32Const, opF64Const):
		return 0, true
	case within(opFirstStore, opLastStore):
		return 2, false
	case i.op == opSelect:
		return 3, true
	case within(0x46, 0x4f), within(0x51, 0x66), within(0x6a, 0x78), within(0x7c, 0x8a), within(0x92, 0x98), within(0xa0, 0xa6):
		return 2, true // comparisons and arithmetic
	}
	return 1, i.isAccess() || within(0x45, opLastPlain)
}
