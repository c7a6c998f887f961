package main

import (
	"regexp"
	"slices"
)

// So that a goroutine can resume anywhere, Go compiles a function to one loop around a table of all its basic blocks,
// and every jump to a turn of that loop. That hides the flow of control, and wazero's code is then large and slow.
// This file recovers the flow as a graph, and loops.go writes it out again as nested loops.

// Go's conventions: the place to go to is in local 0, and the stack pointer in global 0 and in local 1.
const placeLocal, spLocal, spGlobal = 0, 1, 0

// Instructions of our own, which stand for branches until their depths are known.
const (
	opJump     = 0xf0 + iota // to the basic block in arg
	opJumpIf                 // the same, on a condition
	opUnwind                 // out of the function, as its goroutine is switching
	opUnwindIf               // the same, on a condition
)

// afterCall ends each call: the stack may have moved, and the goroutine may be switching.
var afterCall = []instruction{do(opGlobalGet, spGlobal), do(opLocalSet, spLocal), do(opBrIf, anyArg)}

type basicBlock struct {
	code       []instruction // ends in a jump, or leaves the function
	next, prev []int
	lastPlace  int  // the highest value of local 0 that means this block
	resumed    bool // the function can be entered here: at its start, after a call, or to recover from a panic
}

// findBlocks returns nil for a function that has no table.
func findBlocks(code []instruction, names map[int]string) []basicBlock {
	tableAt := slices.IndexFunc(code, func(i instruction) bool { return i.op == opBrTable })
	if tableAt < 1 || !code[tableAt-1].is(opLocalGet, placeLocal) {
		return nil
	}
	table := code[tableAt].labels
	blocks := make([]basicBlock, table[len(table)-1]+1)
	for place, n := range table {
		blocks[n].lastPlace = place
	}
	blocks[0].resumed = true
	rest := code[tableAt+2:] // basic block n is the code after the end of the n-th innermost block around the table
	for n := range blocks {
		b := &blocks[n]
		b.code, rest = cutBlock(rest, table)
		b.resumed = b.resumed || slices.ContainsFunc(b.code, func(i instruction) bool {
			return i.op == opCall && names[i.arg] == "runtime.deferreturn"
		})
		if last := len(b.code) - 1; n+1 == len(blocks) {
			b.code = append(b.code, do(opUnreachable, 0))
		} else if last < 0 || !leaves(b.code[last]) {
			blocks[n+1].resumed = last >= 0 && b.code[last].op == opUnwindIf
			b.code = append(b.code, do(opJump, n+1))
		}
		for _, i := range b.code {
			if i.op == opJump || i.op == opJumpIf {
				b.next, blocks[i.arg].prev = append(b.next, i.arg), append(blocks[i.arg].prev, n)
			}
		}
	}
	return blocks
}

func leaves(i instruction) bool {
	return i.op == opJump || i.op == opUnwind || i.op == opReturn || i.op == opUnreachable
}

// cutBlock returns the code up to the end of a basic block, less any that cannot be reached, and the code after it.
func cutBlock(code []instruction, table []int) (block, rest []instruction) {
	jump := []instruction{do(opI32Const, anyArg), do(opLocalSet, placeLocal), do(opBr, anyArg)}
	for nested, left := 0, false; nested > 0 || code[0].op != opEnd; {
		i, length := code[0], 1
		switch {
		case i.op == opIf && startsWith(code[1:], jump...) && code[1+len(jump)].op == opEnd:
			i, length = do(opJumpIf, table[code[1].arg]), len(jump)+2
		case startsWith(code, jump...):
			i, length = do(opJump, table[i.arg]), len(jump)
		case i.op == opBr && i.arg >= nested:
			i = do(opUnwind, 0)
		case i.op == opBrIf && i.arg >= nested:
			i = do(opUnwindIf, 0)
		}
		if nested, code = nested+i.nesting(), code[length:]; !left && i.op != opNop {
			block, left = append(block, i), nested == 0 && leaves(i)
		}
	}
	return block, code[1:]
}

// neverReturns matches the calls in checks of the stack, of nil and of bounds, and the other panics.
var neverReturns = regexp.MustCompile(`^runtime\.(morestack(_noctxt)?|sigpanic|gopanic|throw|goPanic\w+|panic(dottype[EI]|divide|shift))$`)

// cutDeadReturns says which calls never come back, so that the code after a check has one way in.
func cutDeadReturns(code []instruction, names map[int]string) []instruction {
	for at, i := range code {
		if i.op == opCall && startsWith(code[at+1:], afterCall...) && neverReturns.MatchString(names[i.arg]) {
			copy(code[at+1:], []instruction{do(opDrop, 0), do(opNop, 0), do(opBr, code[at+len(afterCall)].arg)})
		}
	}
	return code
}

// opposites pairs the comparisons of integers: eq and ne, lt and ge, gt and le. Each is an offset from eq.
var opposites = [...]byte{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}

// foldNegations turns a negated comparison into its opposite, on which wazero branches without making a value.
func foldNegations(code []instruction) (out []instruction) {
	for at := 0; at < len(code); at++ {
		i := code[at]
		for _, eq := range []byte{opI32Eq, opI64Eq} {
			if offset := int(i.op - eq); offset < len(opposites) && code[at+1].op == opI32Eqz {
				i.op, at = eq+opposites[offset], at+1
			}
		}
		out = append(out, i)
	}
	return out
}
