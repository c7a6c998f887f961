package model

import (
	"cmp"
	"slices"

	"skillslate/kernels"
)

// A Sequence is tokens, some of which are scored given all before them.
type Sequence struct {
	Tokens  []int32
	Targets []int // places in Tokens, ascending and from 1
}

// A branch is a sequence in a tree. It takes rows only for the tokens that it does not share with the branch before.
type branch struct {
	sequence int
	inputs   []int32 // up to its last target, which is itself never an input
	shared   int
}

func sharedLength(a, b []int32) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// branches sorts the sequences that have targets, so that each follows the one that it shares most with.
func branches(sequences []Sequence) (all []branch) {
	for i, s := range sequences {
		if len(s.Targets) > 0 {
			all = append(all, branch{sequence: i, inputs: s.Tokens[:s.Targets[len(s.Targets)-1]]})
		}
	}
	slices.SortStableFunc(all, func(a, b branch) int { return slices.Compare(a.inputs, b.inputs) })
	for i := 1; i < len(all); i++ {
		all[i].shared = sharedLength(all[i-1].inputs, all[i].inputs)
	}
	return all
}

const cheapSplit = 16

// split divides branches among passes. One of more than roomyRows is split if that repeats under one row in cheapSplit.
// Each branch counts for branchRows more than it has.
func split(all []branch, branchRows, roomyRows, maxRows int) [][]branch {
	if len(all) == 0 {
		return nil
	}
	all[0].shared = 0
	rowsBefore := make([]int, len(all)+1)
	for i, b := range all {
		rowsBefore[i+1] = rowsBefore[i] + len(b.inputs) - b.shared + branchRows
	}
	rows, cut := rowsBefore[len(all)], len(all)-1
	cost := func(at int) int { return all[at].shared + max(rowsBefore[at], rows-rowsBefore[at])/cheapSplit }
	for at := 1; at < len(all); at++ {
		if cost(at) < cost(cut) {
			cut = at
		}
	}
	if cut == 0 || rows <= maxRows && (rows <= roomyRows || all[cut].shared*cheapSplit > rows) {
		return [][]branch{all}
	}
	return append(split(all[:cut], branchRows, roomyRows, maxRows), split(all[cut:], branchRows, roomyRows, maxRows)...)
}

// A use is a target of a sequence, and the row of a tree that predicts it.
type use struct {
	sequence, target int
	row, token       int32
}

// An edge is the uses that have one row and one token, and so one log-probability. Their row counts wanted rows only.
type edge []use

// plant lays branches out as one batch.
func plant(sequences []Sequence, branches []branch) (b Batch, edges []edge) {
	var uses []use
	var path []kernels.Range // the rows of the latest branch
	var rows []int32         // the same, one by one
	for _, br := range branches {
		path, rows = withoutLast(path, len(rows)-br.shared), rows[:br.shared]
		own := kernels.Range{First: len(b.Tokens), Count: len(br.inputs) - br.shared}
		for position := br.shared; position < len(br.inputs); position++ {
			rows = append(rows, int32(len(b.Tokens)))
			b.Tokens, b.Positions = append(b.Tokens, br.inputs[position]), append(b.Positions, int32(position))
		}
		if own.Count > 0 {
			path = append(path, own)
			b.Runs = append(b.Runs, kernels.Run{Queries: own, Keys: path})
		}
		s := sequences[br.sequence]
		for i, target := range s.Targets {
			uses = append(uses, use{br.sequence, i, rows[target-1], s.Tokens[target]})
		}
	}
	b.Segments = segmentsOf(b.Runs)
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.token, b.token)) })
	for i, u := range uses {
		newRow := i == 0 || u.row != b.Wanted[len(b.Wanted)-1]
		if newRow {
			b.Wanted = append(b.Wanted, u.row)
		}
		if uses[i].row = int32(len(b.Wanted) - 1); newRow || u.token != uses[i-1].token {
			edges = append(edges, uses[i:i])
		}
		last := &edges[len(edges)-1]
		*last = (*last)[:len(*last)+1]
	}
	return b, edges
}
