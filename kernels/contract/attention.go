package contract

import (
	"fmt"
	"slices"

	"skillslate/kernels"
)

// A tree is a prefix and the branches that go on from it, in tokens.
type tree struct {
	heads    kernels.Heads
	prefix   int
	branches []int
}

func heads(queries, keys, size int) kernels.Heads {
	return kernels.Heads{Queries: queries, Keys: keys, Size: size}
}

var trees = map[Size][]tree{
	Tiny: {{heads(2, 1, 4), 3, []int{2}}},
	Odd: {
		{heads(1, 1, 2), 1, nil}, {heads(4, 2, 8), 37, []int{1, 1, 19, 2}}, {heads(3, 1, 80), 17, []int{3, 1}},
		{heads(2, 2, 32), 32, []int{1, 1, 1, 17}}, {heads(2, 1, 128), 70, []int{2}}, {heads(2, 2, 8), 270, []int{1, 1}},
	},
	Large: {
		{heads(4, 2, 32), 290, []int{20, 57, 1, 1}}, {heads(9, 3, 64), 70, []int{1, 1, 1, 1, 1, 1, 30}}, {heads(50, 1, 6), 20, []int{3}},
		{heads(2, 1, 128), 261, []int{70, 1}}, {heads(7, 1, 8), 330, slices.Repeat([]int{1}, 12)},
	},
}

var wideTrees = map[Size][]tree{
	Odd:   {{heads(2, 1, 256), 70, []int{2}}, {heads(2, 2, 136), 18, []int{2, 1}}},
	Large: {{heads(4, 1, 256), 261, []int{70, 1}}},
}

func attentionCases(trees []tree, traits kernels.Traits) (cases []testCase) {
	for _, tree := range trees {
		if traits.Check(1, tree.heads.Size) != nil {
			tree.heads.Size = traits.HeadStep
		}
		cases = append(cases,
			testCase{fmt.Sprintf("tree %+v", tree), func(t *trial) { t.attendPlain(tree) }},
			testCase{fmt.Sprintf("cache %+v", tree), func(t *trial) { t.attendCache(tree) }})
	}
	return cases
}

// attendPlain leaves a row of keys unlisted before each branch and at the end.
func (t *trial) attendPlain(tree tree) {
	prefix := kernels.Range{Count: tree.prefix}
	runs, queries, keys := []kernels.Run{{Queries: prefix, Keys: []kernels.Range{prefix}}}, tree.prefix, tree.prefix+1
	for _, n := range tree.branches {
		runs = append(runs, kernels.Run{Queries: kernels.Range{First: queries, Count: n}, Keys: []kernels.Range{prefix, {First: keys, Count: n}}})
		queries, keys = queries+n, keys+n+1
	}
	h := tree.heads
	q, plan := t.filled(t.operand(plain(queries, h.Queries*h.Size)), 3), t.own(t.Plan(h, runs))
	k, v := t.listed(plain(keys, h.Keys*h.Size), runs), t.listed(plain(keys, h.Keys*h.Size), runs)
	y, logSums := t.spoilt(q.Shape), t.spoilt(plain(queries, h.Queries))
	t.Attend(y, logSums, q, k, v, plan)
	t.record("Attend", y, logSums)
	dq, dk, dv := t.spoilt(q.Shape), t.spoilt(k.Shape), t.spoilt(v.Shape)
	t.AttendBack(dq, dk, dv, t.filled(q.Shape, 1), y, logSums, q, k, v, plan)
	t.record("AttendBack", dq, dk, dv)
}

// attendCache has the branches share the prefix's whole pages, and scatters their own.
func (t *trial) attendCache(tree tree) {
	const page = kernels.PageRows
	shared, lengths := tree.prefix/page*page, append([]int{0}, tree.branches...)
	free := t.random.Perm(len(lengths) * (slices.Max(lengths)/page + 2))
	rows, queries := shared+len(free)*page, 0
	var runs []kernels.Run
	for _, n := range lengths {
		run := kernels.Run{Queries: kernels.Range{First: queries, Count: n}}
		if n == 0 {
			run.Queries.Count = (tree.prefix + 1) / 2
		}
		if shared > 0 {
			run.Keys = []kernels.Range{{Count: shared}}
		}
		for left := tree.prefix + n - shared; left > 0; left, free = left-page, free[1:] {
			run.Keys = append(run.Keys, kernels.Range{First: shared + free[0]*page, Count: min(left, page)})
		}
		runs, queries = append(runs, run), queries+run.Queries.Count
	}
	h := tree.heads
	q := t.filled(t.operand(plain(queries, h.Queries*h.Size)), 3)
	k := t.listed(kernels.Shape{Rows: rows, Cols: h.Keys * h.Size, Use: kernels.Keys}, runs)
	v := t.listed(kernels.Shape{Rows: rows, Cols: h.Keys * h.Size, Use: kernels.Values}, runs)
	y := t.spoilt(q.Shape)
	t.Attend(y, kernels.Tensor{}, q, k, v, t.own(t.Plan(h, runs)))
	t.record("Attend", y)
}

// listed returns keys or values that are NaN outside the runs' ranges.
func (t *trial) listed(s kernels.Shape, runs []kernels.Run) kernels.Tensor {
	tensor := t.spoilt(t.operand(s))
	for _, run := range runs {
		for _, keys := range run.Keys {
			t.Write(tensor, keys.First, t.numbers(keys.Count*s.Cols, 1))
		}
	}
	return tensor
}
