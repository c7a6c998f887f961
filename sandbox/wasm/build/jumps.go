package main

import "slices"

// So that a goroutine can resume anywhere, Go compiles a function to one loop around a table of all its basic blocks,
// and every jump to a turn of that loop. That hides the flow of control, and wazero's code is then large and slow.

// Go's conventions: the block to go to is in local 0, and the stack pointer in global 0 and in local 1.
const blockLocal, spLocal, spGlobal = 0, 1, 0

// afterCall ends each call: the stack may have moved, and the goroutine may be switching.
var afterCall = []instruction{do(opGlobalGet, spGlobal), do(opLocalSet, spLocal), do(opBrIf, anyArg)}

// straightenJumps turns forward jumps into plain branches, and leaves in the table only the blocks that are still
// entered through it: the first, those that loops go back to, and those where a goroutine resumes or recovers.
func straightenJumps(code []instruction, names map[int]string) (out []instruction) {
	tableAt := slices.IndexFunc(code, func(i instruction) bool { return i.op == opBrTable })
	if tableAt < 1 || !code[tableAt-1].is(opLocalGet, blockLocal) {
		return code
	}
	// Basic block n is the code after the end of the n-th innermost block around the table. The last one traps.
	table := slices.Clone(code[tableAt].labels)
	trap := table[len(table)-1]
	needed := map[int]bool{0: true}
	current, nested := -1, 0 // the basic block at hand, and how many ifs are open within it
	out = append(out, code[:tableAt]...)
	out = append(out, instruction{op: opBrTable, labels: table})
	for at := tableAt + 1; at < len(code); at++ {
		i, toLoop := code[at], trap-current+nested
		switch {
		case startsWith(code[at:], do(opI32Const, anyArg), do(opLocalSet, blockLocal), do(opBr, toLoop)):
			if target := table[i.arg]; target > current {
				i, at = do(opBr, target-current-1+nested), at+2
			} else {
				needed[target] = true
			}
		case i.op == opCall && names[i.arg] == "runtime.deferreturn":
			needed[current] = true
		case i.op == opBlock, i.op == opLoop, i.op == opIf:
			nested++
		case i.op == opEnd && nested > 0:
			nested--
		case i.op == opEnd:
			current++
			needed[current] = needed[current] || startsWith(code[at-len(afterCall):], afterCall...)
		}
		out = append(out, i)
	}
	for pc, target := range table {
		if !needed[target] {
			table[pc] = trap
		}
	}
	return out
}

// cutDeadReturns says that the calls in stack checks and nil checks never come back, so that the code after the
// check has one way in.
func cutDeadReturns(code []instruction, names map[int]string) []instruction {
	for at, i := range code {
		neverReturns := i.op == opCall && slices.Contains([]string{"runtime.sigpanic", "runtime.morestack", "runtime.morestack_noctxt"}, names[i.arg])
		if neverReturns && startsWith(code[at+1:], afterCall...) {
			copy(code[at+1:], []instruction{do(opDrop, 0), do(opNop, 0), do(opBr, code[at+len(afterCall)].arg)})
		}
	}
	return code
}
