package main

import "skillslate/sandbox/wasm/abi"

// meter makes each loop count its turns in a global and call the host's tick now and then, which is how a time
// limit is kept. Go puts a loop around every function that branches, so calls are counted too.
func meter(code []instruction, counter, tick int) (out []instruction) {
	for _, i := range code {
		if out = append(out, i); i.op == opLoop {
			out = append(out,
				do(opGlobalGet, counter), do(opI32Const, 1), do(opI32Add, 0), do(opGlobalSet, counter),
				do(opGlobalGet, counter), do(opI32Const, abi.TickInterval), do(opI32GeU, 0),
				do(opIf, typeVoid), do(opI32Const, 0), do(opGlobalSet, counter), do(opCall, tick), do(opEnd, 0))
		}
	}
	return out
}
