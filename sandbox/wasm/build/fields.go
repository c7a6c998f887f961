package main

// A string, a slice or a struct is read and written a word at a time, and wazero would check the bounds of each.
// Here the accesses that follow each other through one pointer are checked once, as frame.go does for the stack.

var pointerAddress = []instruction{do(opLocalGet, anyArg), do(opI32WrapI64, 0)}

// accessSizes has the bytes that each load and store moves, from opFirstLoad on.
var accessSizes = [...]int{4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4}

// A run is accesses through one value of a local, with no branch or call between them, so that all happen if one does.
type run struct {
	starts []int // where in the code each address is
	last   int   // the highest offset of any byte
}

// shareFieldChecks keeps each run's address in a new local, whose index is the pointer's plus shift.
func shareFieldChecks(code []instruction, shift int) (out []instruction) {
	runs := findRuns(code)
	for at := 0; at < len(code); at++ {
		r := runs[at]
		if r == nil || len(r.starts) == 1 {
			out = append(out, code[at])
			continue
		}
		address := code[at].arg + shift
		if at == r.starts[0] {
			out = append(out, code[at], code[at+1], do(opLocalTee, address), do(opI32Load8U, r.last), do(opDrop, 0))
		}
		out, at = append(out, do(opLocalGet, address)), at+1
	}
	return out
}

// findRuns returns the runs by where their addresses are.
func findRuns(code []instruction) map[int]*run {
	runs, open := map[int]*run{}, map[int]*run{}
	for at, i := range code {
		switch {
		case i.op <= opCallIndirect && i.op != opNop:
			clear(open)
		case i.op == opLocalSet, i.op == opLocalTee:
			delete(open, i.arg)
		case startsWith(code[at:], pointerAddress...):
			if user := accessTo(code[at+len(pointerAddress):]); user != nil {
				if open[i.arg] == nil {
					open[i.arg] = &run{}
				}
				r := open[i.arg]
				r.starts, r.last, runs[at] = append(r.starts, at), max(r.last, user.arg+accessSizes[user.op-opFirstLoad]-1), r
			}
		}
	}
	return runs
}
