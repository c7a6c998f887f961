package main

import "slices"

// A unit is one basic block, or a loop: blocks that all lead to each other.
type unit struct {
	blocks  []int // the first is where it is usually entered
	isLoop  bool
	entries []int // the blocks that are entered from outside, in order, if the first is not the only one
}

// A label is a block or a loop that is open in the output.
type label struct {
	unit   *unit // where a branch to it leads; nil for the way out of the function
	isTurn bool  // it goes round the unit again
}

// A nester writes basic blocks as nested loops with plain branches. A loop that can be entered in its middle,
// as one with a call can, starts by passing on to the place in local 0 unless that is zero.
type nester struct {
	blocks []basicBlock
	labels []label
	out    []instruction
}

// nestLoops rewrites a function that has Go's conventions.
func nestLoops(code []instruction, names map[int]string) []instruction {
	n := nester{blocks: findBlocks(code, names), labels: []label{{}}}
	if n.blocks == nil {
		return code
	}
	var whole unit
	for b, block := range n.blocks {
		if whole.blocks = append(whole.blocks, b); block.resumed {
			whole.entries = append(whole.entries, b)
		}
	}
	if len(whole.entries) == 1 {
		whole.entries = nil
	} else {
		n.emit(do(opLoop, typeVoid), do(opEnd, 0)) // so that the meter counts a function that may recurse
	}
	n.emit(do(opGlobalGet, spGlobal), do(opLocalSet, spLocal), do(opBlock, typeVoid))
	n.body(&whole)
	n.emit(do(opEnd, 0), do(opI32Const, 1), do(opEnd, 0))
	return n.out
}

func (n *nester) emit(code ...instruction) { n.out = append(n.out, code...) }

// body writes each part of u after the end of a block that opens before them all.
func (n *nester) body(u *unit) {
	parts := n.split(u)
	for _, part := range slices.Backward(parts) {
		n.emit(do(opBlock, typeVoid))
		n.labels = append(n.labels, label{unit: part})
	}
	if u.entries != nil {
		n.dispatch(u.entries)
	}
	n.jump(opBr, u.blocks[0], 0)
	for _, part := range parts {
		n.emit(do(opEnd, 0))
		n.labels = n.labels[:len(n.labels)-1]
		if !part.isLoop {
			n.block(part.blocks[0])
			continue
		}
		n.emit(do(opLoop, typeVoid))
		n.labels = append(n.labels, label{unit: part, isTurn: true})
		n.body(part)
		n.labels = n.labels[:len(n.labels)-1]
		n.emit(do(opEnd, 0), do(opUnreachable, 0))
	}
}

// dispatch compares where a table might look up, since it seldom runs, and wazero makes code for each place in a table.
func (n *nester) dispatch(entries []int) {
	n.emit(do(opLocalGet, placeLocal), do(opIf, typeVoid))
	for at, b := range entries {
		if depth := n.depth(b); at+1 == len(entries) {
			n.emit(do(opBr, depth+1))
		} else if depth != n.depth(entries[at+1]) {
			n.emit(do(opLocalGet, placeLocal), do(opI32Const, n.blocks[b].lastPlace), do(opI32LeU, 0), do(opBrIf, depth+1))
		}
	}
	n.emit(do(opEnd, 0))
}

// depth finds the innermost label that leads to a basic block.
func (n *nester) depth(b int) int {
	for depth := 0; ; depth++ {
		l := n.labels[len(n.labels)-1-depth]
		if l.unit.blocks[0] == b || !l.isTurn && slices.Contains(l.unit.blocks, b) {
			return depth
		}
	}
}

func (n *nester) jump(op byte, b, nested int) {
	depth := n.depth(b)
	if u := n.labels[len(n.labels)-1-depth].unit; u.blocks[0] != b {
		n.emit(do(opI32Const, n.blocks[b].lastPlace), do(opLocalSet, placeLocal))
	} else if u.entries != nil {
		n.emit(do(opI32Const, 0), do(opLocalSet, placeLocal))
	}
	n.emit(do(op, depth+nested))
}

func (n *nester) block(b int) {
	nested := 0
	for _, i := range n.blocks[b].code {
		switch nested += i.nesting(); i.op {
		case opJump:
			n.jump(opBr, i.arg, nested)
		case opJumpIf:
			n.jump(opBrIf, i.arg, nested)
		case opUnwind:
			n.emit(do(opBr, len(n.labels)-1+nested))
		case opUnwindIf:
			n.emit(do(opBrIf, len(n.labels)-1+nested))
		default:
			n.emit(i)
		}
	}
}

// split returns the parts of u, in an order in which no jump goes back but for those that go round u. This is Kosaraju's algorithm.
func (n *nester) split(u *unit) (parts []*unit) {
	turn := -1
	if u.isLoop {
		turn = u.blocks[0]
	}
	var finished []int
	unseen := setOf(u.blocks)
	for _, b := range slices.Concat(u.blocks[:1], u.entries) {
		finished = search(finished, b, unseen, func(b int) []int { return n.blocks[b].next })
	}
	unseen = setOf(finished)
	sources := func(b int) []int {
		if b == turn {
			return nil
		}
		return n.blocks[b].prev
	}
	for _, first := range slices.Backward(finished) {
		if blocks := search(nil, first, unseen, sources); blocks != nil {
			slices.Reverse(blocks)
			isLoop := len(blocks) > 1 || slices.Contains(sources(first), first)
			parts = append(parts, &unit{blocks: blocks, isLoop: isLoop, entries: n.entries(blocks)})
		}
	}
	return parts
}

func (n *nester) entries(blocks []int) []int {
	inside, entries := setOf(blocks), []int{blocks[0]}
	for _, b := range blocks[1:] {
		if n.blocks[b].resumed || slices.ContainsFunc(n.blocks[b].prev, func(from int) bool { return !inside[from] }) {
			entries = append(entries, b)
		}
	}
	if len(entries) == 1 {
		return nil
	}
	slices.Sort(entries)
	return entries
}

// search appends the unseen blocks that b leads to, each after those that it leads to in turn.
func search(found []int, b int, unseen map[int]bool, edges func(int) []int) []int {
	if !unseen[b] {
		return found
	}
	unseen[b] = false
	for _, other := range edges(b) {
		found = search(found, other, unseen, edges)
	}
	return append(found, b)
}

func setOf(blocks []int) map[int]bool {
	set := make(map[int]bool, len(blocks))
	for _, b := range blocks {
		set[b] = true
	}
	return set
}
