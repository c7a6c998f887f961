package text

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"skillslate/sandbox/wasm/guest/proc"
)

// A table holds many byte strings in one block, which gives the garbage collector nothing to trace.
type table struct {
	data []byte
	ends []uint32
	gap  uint32 // bytes between one row and the next
}

func (t *table) count() int { return len(t.ends) }

func (t *table) row(i int) []byte {
	if i == 0 {
		return t.data[:t.ends[0]]
	}
	return t.data[t.ends[i-1]+t.gap : t.ends[i]]
}

func (t *table) compare(a, b int) int { return bytes.Compare(t.row(a), t.row(b)) }

// read adds the lines of a file operand to a table whose gap is one.
func (t *table) read(p *proc.Proc, name string, end byte) error {
	file, err := p.OpenInput(name)
	if err != nil {
		return fmt.Errorf("cannot read: %s: %w", name, errors.Unwrap(err))
	}
	defer file.Close()
	at := len(t.data)
	if t.data = appendRest(t.data, file); file.Err() != nil {
		return fmt.Errorf("read failed: %s: %w", name, file.Err())
	}
	if len(t.data) > at && t.data[len(t.data)-1] != end {
		t.data = append(t.data, end)
	}
	for ; at < len(t.data); at++ {
		at += bytes.IndexByte(t.data[at:], end)
		t.ends = append(t.ends, uint32(at))
	}
	return nil
}

// An entry stands for a row while it is sorted.
type entry struct {
	word uint64 // some bytes of the row, so that most comparisons need not fetch it
	row  int
}

const (
	wordBytes    = 7   // a word's last byte counts the bytes that were left, up to one more than these
	maxWordDepth = 512 // rows that agree this far are compared whole, which bounds the recursion
	maxInserted  = 48  // so few entries sort faster by insertion
)

// sort orders rows that agree on their first depth bytes, a word at a time, and calls onTie with each run of equal ones.
func (t *table) sort(entries []entry, depth int, onTie func([]entry)) {
	if depth > maxWordDepth {
		slices.SortFunc(entries, func(a, b entry) int { return t.compare(a.row, b.row) })
		eachRun(entries, func(a, b entry) bool { return t.compare(a.row, b.row) == 0 }, onTie)
		return
	}
	for i := range entries {
		rest := t.row(entries[i].row)[depth:]
		word := uint64(min(len(rest), wordBytes+1))
		for j, c := range rest[:min(len(rest), wordBytes)] {
			word |= uint64(c) << (56 - 8*j)
		}
		entries[i].word = word
	}
	sortWords(entries)
	eachRun(entries, func(a, b entry) bool { return a.word == b.word }, func(run []entry) {
		if byte(run[0].word) > wordBytes {
			t.sort(run, depth+wordBytes, onTie)
		} else {
			onTie(run)
		}
	})
}

// sortWords is a radix sort in place, from the highest bit in which the words differ.
// It calls no comparison function, which in WebAssembly costs more than the comparison.
func sortWords(entries []entry) {
	if len(entries) <= maxInserted {
		insertWords(entries)
		return
	}
	var differing uint64
	for _, e := range entries {
		differing |= e.word ^ entries[0].word
	}
	if differing == 0 {
		return
	}
	shift := max(bits.Len64(differing)-8, 0)
	var next, ends [256]int
	for _, e := range entries {
		ends[byte(e.word>>shift)]++
	}
	for bucket := 1; bucket < len(ends); bucket++ {
		next[bucket] = ends[bucket-1]
		ends[bucket] += ends[bucket-1]
	}
	start := 0
	for bucket, end := range ends {
		for next[bucket] < end {
			at := next[bucket]
			home := byte(entries[at].word >> shift)
			entries[at], entries[next[home]] = entries[next[home]], entries[at]
			next[home]++
		}
		if end-start > 1 {
			sortWords(entries[start:end])
		}
		start = end
	}
}

func insertWords(entries []entry) {
	for at, e := range entries {
		for ; at > 0 && entries[at-1].word > e.word; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}

// eachRun calls use with each run of two or more neighbours that are the same.
func eachRun(entries []entry, same func(a, b entry) bool, use func([]entry)) {
	for len(entries) > 1 {
		n := 1
		for n < len(entries) && same(entries[0], entries[n]) {
			n++
		}
		if n > 1 {
			use(entries[:n])
		}
		entries = entries[n:]
	}
}
