package tokenizer

import (
	"container/heap"
	"slices"
)

type (
	pair       struct{ left, right int32 }
	merge      struct{ rank, id int32 }
	mergeTable map[pair]merge
)

// A candidate is a merge of the token at a position with the next one.
type candidate struct{ rank, at int32 }

// apply merges neighbours in place, lowest rank first and then leftmost, in O(n log n) time.
func (table mergeTable) apply(ids []int32) []int32 {
	end := int32(len(ids))
	previous, next := make([]int32, end+1), make([]int32, end)
	pending := queue[candidate]{before: func(a, b candidate) bool {
		return a.rank < b.rank || a.rank == b.rank && a.at < b.at
	}}
	mergeAt := func(at int32) (merge, bool) {
		if at < 0 || next[at] == end {
			return merge{}, false
		}
		m, ok := table[pair{ids[at], ids[next[at]]}]
		return m, ok
	}
	offer := func(at int32) {
		if m, ok := mergeAt(at); ok {
			pending.add(candidate{m.rank, at})
		}
	}
	for at := range end {
		previous[at], next[at] = at-1, at+1
		offer(at)
	}
	for pending.Len() > 0 {
		c := pending.take()
		if m, ok := mergeAt(c.at); ok && m.rank == c.rank {
			absorbed := next[c.at]
			ids[c.at], ids[absorbed] = m.id, noToken
			next[c.at], previous[next[absorbed]] = next[absorbed], c.at
			offer(previous[c.at])
			offer(c.at)
		}
	}
	return slices.DeleteFunc(ids, func(id int32) bool { return id == noToken })
}

// A queue is a priority queue. Its add and take keep items out of interfaces, which would allocate for each.
type queue[T any] struct {
	items  []T
	before func(a, b T) bool
}

func (q *queue[T]) Len() int           { return len(q.items) }
func (q *queue[T]) Less(i, j int) bool { return q.before(q.items[i], q.items[j]) }
func (q *queue[T]) Swap(i, j int)      { q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *queue[T]) Push(any)           {}
func (q *queue[T]) Pop() any           { q.items = q.items[:len(q.items)-1]; return nil }

func (q *queue[T]) add(item T) {
	q.items = append(q.items, item)
	heap.Push(q, nil)
}

func (q *queue[T]) take() T {
	first := q.items[0]
	heap.Pop(q)
	return first
}
