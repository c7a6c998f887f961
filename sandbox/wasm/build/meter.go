package main

import "skillslate/sandbox/wasm/abi"

// meter makes each loop count its turns in a global and call the host's tick now and then, which is how a time
// limit is kept. The turn starts again after a tick, so that the usual path never has to restore registers.
func meter(code []instruction, counter, tick int) (out []instruction) {
	for _, i := range code {
		if out = append(out, i); i.op == opLoop {
			out = append(out,
				do(opGlobalGet, counter), do(opI32Const, 1), do(opI32Add, 0), do(opGlobalSet, counter),
				do(opGlobalGet, counter), do(opI32Const, abi.TickInterval), do(opI32GeU, 0),
				do(opIf, typeVoid), do(opI32Const, 0), do(opGlobalSet, counter), do(opCall, tick), do(opBr, 1), do(opEnd, 0))
		}
	}
	return out
}
