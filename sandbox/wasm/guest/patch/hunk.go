package patch

import (
	"slices"
	"strconv"
	"strings"
)

func (h hunk) reversed() hunk {
	h.old, h.new, h.lines = h.new, h.old, slices.Clone(h.lines)
	for i, l := range h.lines {
		if l.changed() {
			h.lines[i].mark = '+' + '-' - l.mark
		}
	}
	return h
}

func (f *filePatch) reverse() {
	f.old, f.new = f.new, f.old
	for i, h := range f.hunks {
		f.hunks[i] = h.reversed()
	}
}

// context counts the unchanged lines at each end.
func (h hunk) context() (leading, trailing int) {
	for !h.lines[len(h.lines)-1-trailing].changed() {
		trailing++
	}
	return slices.IndexFunc(h.lines, line.changed), trailing
}

func (s side) format(shift int) string {
	first := strconv.Itoa(s.start + shift + min(s.count, 1))
	if s.count == 1 {
		return first
	}
	return first + "," + strconv.Itoa(s.count)
}

// format writes the hunk as a unified diff, moved down by shift lines.
func (h hunk) format(out *strings.Builder, shift int) {
	out.WriteString("@@ -" + h.old.format(shift) + " +" + h.new.format(shift) + " @@" + h.heading + "\n")
	for rest := h.lines; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(l line) bool { return !l.changed() })
		if n < 0 {
			n = len(rest)
		}
		group := slices.Clone(rest[:max(n, 1)])
		slices.SortStableFunc(group, func(a, b line) int { return int(b.mark) - int(a.mark) }) // removals first
		for _, l := range group {
			out.WriteString(string(rune(l.mark)) + strings.TrimSuffix(l.text, "\n") + "\n")
		}
		rest = rest[len(group):]
	}
}

// A target is a file that hunks are applied to, from top to bottom.
type target struct {
	lines  []string
	equal  func(a, b string) bool
	out    []byte
	done   int // how many lines are copied to out or removed
	offset int // how far from its stated place the last hunk was found
	growth int // lines added less lines removed
}

// locate finds where a hunk starts, nearest to its stated place, overlooking up to fuzz lines of context at each end.
func (t *target) locate(h hunk, fuzz int) (at int, found bool) {
	guess := h.old.start + t.offset
	if h.old.count == 0 {
		return max(guess, t.done), true
	}
	leading, trailing := h.context()
	skipHead, skipTail := fuzz-max(trailing-leading, 0), fuzz-max(leading-trailing, 0)
	first, last := max(t.done-leading, 0), len(t.lines)-h.old.count+max(skipTail, 0)
	// Context that is short at one end means that the file ends there.
	if skipHead < 0 && h.old.start == 0 {
		last = min(last, 0)
	}
	if skipTail < 0 {
		first = max(first, len(t.lines)-h.old.count)
	}
	var want []string
	for _, l := range h.lines[max(skipHead, 0) : len(h.lines)-max(skipTail, 0)] {
		if l.mark != '+' {
			want = append(want, l.text)
		}
	}
	guess = max(first, min(guess, last))
	for distance := 0; guess+distance <= last || guess-distance >= first; distance++ {
		for _, at := range [...]int{guess + distance, guess - distance} {
			from := at + max(skipHead, 0)
			if first <= at && at <= last && slices.EqualFunc(t.lines[from:from+len(want)], want, t.equal) {
				return at, true
			}
		}
	}
	return 0, false
}

// apply keeps the file's own context lines, which fuzz may let differ from the hunk's.
func (t *target) apply(h hunk, at int) {
	t.offset, t.growth = at-h.old.start, t.growth+h.new.count-h.old.count
	for _, l := range h.lines {
		switch l.mark {
		case ' ':
			at++
		case '-':
			t.copyUpTo(at)
			at++
			t.done = at
		case '+':
			t.copyUpTo(at)
			t.write(l.text)
		}
	}
}

func (t *target) copyUpTo(end int) {
	for ; t.done < min(end, len(t.lines)); t.done++ {
		t.write(t.lines[t.done])
	}
}

func (t *target) write(text string) {
	if len(t.out) > 0 && t.out[len(t.out)-1] != '\n' {
		t.out = append(t.out, '\n')
	}
	t.out = append(t.out, text...)
}

func equalExactly(a, b string) bool { return a == b }

// equalLoosely lets any run of blanks match any other, and overlooks those at the end.
func equalLoosely(a, b string) bool {
	return a == b || slices.Equal(strings.Fields("."+a), strings.Fields("."+b))
}
