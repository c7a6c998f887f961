package regex

import (
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// An edge is a set of the ways in which a position can lie among word characters.
// In a translated pattern it is an empty group named by one letter, 'a' plus the set.
type edge byte

const (
	outsideWord edge = 1 << iota
	wordStart
	wordEnd
	insideWord
)

// A stepper simulates a program of package regexp/syntax, one character at a time, for the leftmost-longest
// match. Unlike package regexp it has GNU's word edges, knows letters beyond ASCII, and can step by bytes.
type stepper struct {
	prog   *syntax.Prog
	bytes  bool
	edges  []edge // for each group of the program, or 0
	slots  []int  // for each other group, where its start goes in a match
	width  int    // the length of a match
	starts [256]bool
	walks  sync.Pool
}

func newStepper(tree *syntax.Regexp, flags Flags) (*stepper, error) {
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	s := &stepper{prog: prog, bytes: flags&Bytes != 0}
	for _, name := range tree.CapNames() {
		s.slots = append(s.slots, s.width)
		if name == "" {
			s.edges, s.width = append(s.edges, 0), s.width+2
		} else {
			s.edges = append(s.edges, edge(name[0]-'a'))
		}
	}
	s.findStarts(uint32(prog.Start), make([]bool, len(prog.Inst)))
	s.walks.New = func() any { return newWalk(s) }
	return s, nil
}

// findStarts notes the bytes with which a match may start.
func (s *stepper) findStarts(pc uint32, seen []bool) {
	if seen[pc] {
		return
	}
	seen[pc] = true
	switch inst := &s.prog.Inst[pc]; inst.Op {
	case syntax.InstFail:
	case syntax.InstAlt, syntax.InstAltMatch:
		s.findStarts(inst.Arg, seen)
		fallthrough
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		s.findStarts(inst.Out, seen)
	default:
		for c := range s.starts {
			s.starts[c] = s.starts[c] || inst.Op == syntax.InstMatch || c >= utf8.RuneSelf || inst.MatchRune(rune(c))
		}
	}
}

func (s *stepper) match(text []byte) bool { return s.find(text, 0, true) != nil }

func (s *stepper) finder(text []byte) func(int) []int {
	return func(from int) []int { return s.find(text, from, false) }
}

// find stops at the first match that it meets if any will do.
func (s *stepper) find(text []byte, at int, anyWillDo bool) (best []int) {
	w := s.walks.Get().(*walk)
	defer s.walks.Put(w)
	w.next.clear()
	for moved := false; ; moved = true {
		if best == nil {
			for len(w.next.waiting) == 0 && at < len(text) && !s.starts[text[at]] {
				at, moved = at+1, false
			}
			if !moved {
				w.next.clear()
				w.moveTo(text, at)
			}
			w.blank[0] = at
			w.follow(uint32(s.prog.Start), w.blank)
		}
		w.now, w.next = w.next, w.now
		w.next.clear()
		c, size := w.after, w.size
		w.moveTo(text, at+size)
		best = w.step(c, at, best)
		if at += size; size == 0 || best != nil && (anyWillDo || len(w.next.waiting) == 0) {
			return best
		}
	}
}

// threads are the instructions that the text so far leads to, in order of preference.
type threads struct {
	waiting []uint32
	matches []int // so far, for each that waits
	visited []int // for each instruction, the last round that reached it
	round   int
}

func (t *threads) clear() { t.waiting, t.matches, t.round = t.waiting[:0], t.matches[:0], t.round+1 }

// A walk is the state of one search.
type walk struct {
	*stepper
	now, next     *threads
	blank         []int
	at            int
	before, after rune // -1 at the ends of the text
	size          int  // of after
}

func newWalk(s *stepper) *walk {
	newThreads := func() *threads { return &threads{visited: make([]int, len(s.prog.Inst))} }
	return &walk{stepper: s, now: newThreads(), next: newThreads(), blank: slices.Repeat([]int{-1}, s.width)}
}

func (w *walk) moveTo(text []byte, at int) {
	w.at, w.before, w.after, w.size = at, -1, -1, 0
	if at > 0 {
		if w.before = rune(text[at-1]); w.before >= utf8.RuneSelf && !w.bytes {
			w.before, _ = utf8.DecodeLastRune(text[:at])
		}
	}
	if at < len(text) {
		if w.after, w.size = rune(text[at]), 1; w.after >= utf8.RuneSelf && !w.bytes {
			w.after, w.size = utf8.DecodeRune(text[at:])
		}
	}
}

// step moves each thread over c, which is at an offset, and returns the best match so far.
func (w *walk) step(c rune, at int, best []int) []int {
	for i, pc := range w.now.waiting {
		switch inst, match := &w.prog.Inst[pc], w.now.matches[i*w.width:][:w.width]; {
		case best != nil && match[0] > best[0]:
		case inst.Op == syntax.InstMatch:
			best = append(best[:0], match...)
			best[1] = at
		case c >= 0 && inst.MatchRune(c):
			w.follow(inst.Out, match)
		}
	}
	return best
}

// follow adds the threads that pc leads to without consuming text.
func (w *walk) follow(pc uint32, match []int) {
	if w.next.visited[pc] == w.next.round {
		return
	}
	w.next.visited[pc] = w.next.round
	switch inst := &w.prog.Inst[pc]; inst.Op {
	case syntax.InstFail:
	case syntax.InstAlt, syntax.InstAltMatch:
		w.follow(inst.Out, match)
		w.follow(inst.Arg, match)
	case syntax.InstNop:
		w.follow(inst.Out, match)
	case syntax.InstEmptyWidth:
		if inst.MatchEmptyWidth(w.before, w.after) {
			w.follow(inst.Out, match)
		}
	case syntax.InstCapture:
		if allowed := w.edges[inst.Arg/2]; allowed == 0 {
			slot := w.slots[inst.Arg/2] + int(inst.Arg%2)
			saved := match[slot]
			match[slot] = w.at
			w.follow(inst.Out, match)
			match[slot] = saved
		} else if allowed&w.edge() != 0 {
			w.follow(inst.Out, match)
		}
	default:
		w.next.waiting, w.next.matches = append(w.next.waiting, pc), append(w.next.matches, match...)
	}
}

func (w *walk) edge() edge {
	switch before, after := isWord(w.before, w.bytes), isWord(w.after, w.bytes); {
	case before && after:
		return insideWord
	case before:
		return wordEnd
	case after:
		return wordStart
	}
	return outsideWord
}
