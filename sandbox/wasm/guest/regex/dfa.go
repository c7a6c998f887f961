package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// maxStates bounds the memory of a table, at about a kilobyte for each state.
const maxStates = 1000

// A dfa remembers the steps of a stepper, so that a character costs one look-up. That tells where
// a match is, many times faster than package regexp can in WebAssembly, but not where its groups are.
type dfa struct {
	*stepper
	thorough engine // finds groups too, in linear time
	grouped  bool   // the caller wants them
	tables   sync.Pool
}

func newDFA(s *stepper, thorough engine, grouped bool) *dfa {
	d := &dfa{stepper: s, thorough: thorough, grouped: grouped}
	d.tables.New = func() any { return &table{walk: newWalk(s), states: map[string]*state{}} }
	return d
}

func (d *dfa) match(text []byte) bool {
	t := d.tables.Get().(*table)
	defer d.tables.Put(t)
	end, _ := t.run(text, 0, true)
	return end >= 0
}

func (d *dfa) finder(text []byte) func(int) []int {
	return func(from int) []int {
		t := d.tables.Get().(*table)
		defer d.tables.Put(t)
		// Trying each start in turn can be quadratic, so it has a budget.
		for budget := 8 * (len(text) - from); budget >= 0; from += d.sizeAt(text, from) {
			for from < len(text) && !d.starts[text[from]] {
				from++
			}
			end, stop := t.run(text, from, false)
			switch {
			case end >= 0 && d.grouped:
				return d.thorough.finder(text)(from)
			case end >= 0:
				return []int{from, end}
			case from == len(text):
				return nil
			}
			budget -= stop - from
		}
		return d.thorough.finder(text)(from)
	}
}

func (d *dfa) sizeAt(text []byte, at int) int {
	if text[at] < utf8.RuneSelf || d.bytes {
		return 1
	}
	_, size := utf8.DecodeRune(text[at:])
	return size
}

// A state is the threads at a position, before they follow the instructions that consume nothing.
type state struct {
	pending  []uint32
	before   int  // the kind of character behind, as an index of neighbours
	floating bool // a match may start at any position
	matched  bool // one ended just before that character
	final    bool // there is no need to read on

	ascii [utf8.RuneSelf]*state
	other map[rune]*state
	atEnd *state
}

// neighbours has one character of each kind that anchors and edges tell apart.
var neighbours = [...]rune{-1, '\n', 'a', ' '}

// A table holds the states met so far. One search uses it at a time.
type table struct {
	*walk
	states     map[string]*state
	initial    [len(neighbours) + 1]*state // after each neighbour, then the floating one
	afterASCII [utf8.RuneSelf]*state       // the same states, by the byte before
}

func (t *table) neighbour(c rune) int {
	switch {
	case isWord(c, t.bytes):
		c = 'a'
	case c >= 0 && c != '\n':
		c = ' '
	}
	return slices.Index(neighbours[:], c)
}

func (t *table) start(text []byte, at int, floating bool) *state {
	t.moveTo(text, at)
	before := t.neighbour(t.before)
	slot := before
	if floating {
		slot = len(neighbours)
	}
	if t.initial[slot] == nil {
		t.initial[slot] = t.intern([]uint32{uint32(t.prog.Start)}, before, floating, false)
	}
	return t.initial[slot]
}

// run returns the end of the longest match that starts at an offset, or -1, and how far it read.
// A floating run starts at 0, and stops at the first end of any match.
func (t *table) run(text []byte, at int, floating bool) (end, stop int) {
	end = -1
	var s *state
	if at == 0 || text[at-1] >= utf8.RuneSelf {
		s = t.start(text, at, floating)
	} else if s = t.afterASCII[text[at-1]]; s == nil {
		s = t.start(text, at, floating)
		t.afterASCII[text[at-1]] = s
	}
	for at < len(text) && !s.final {
		var next *state
		size := 1
		if c := text[at]; c < utf8.RuneSelf {
			if next = s.ascii[c]; next == nil {
				next = t.advance(s, rune(c))
				s.ascii[c] = next
			}
		} else {
			next, size = t.advanceWide(s, text, at)
		}
		if s = next; s.matched {
			end = at
		}
		at += size
	}
	if s.final {
		return end, at
	}
	if s.atEnd == nil {
		s.atEnd = t.advance(s, -1)
	}
	if s.atEnd.matched {
		end = at
	}
	return end, at
}

func (t *table) advanceWide(s *state, text []byte, at int) (next *state, size int) {
	t.moveTo(text, at)
	c := t.after
	if next = s.other[c]; next == nil {
		next = t.advance(s, c)
		s.other[c] = next
	}
	return next, t.size
}

func (t *table) advance(s *state, c rune) *state {
	t.before, t.after = neighbours[s.before], c
	t.next.clear()
	for _, pc := range s.pending {
		t.follow(pc, t.blank)
	}
	var pending []uint32
	if s.floating {
		pending = append(pending, uint32(t.prog.Start))
	}
	matched := false
	for _, pc := range t.next.waiting {
		if inst := &t.prog.Inst[pc]; inst.Op == syntax.InstMatch {
			matched = true
		} else if c >= 0 && inst.MatchRune(c) {
			pending = append(pending, inst.Out)
		}
	}
	slices.Sort(pending)
	return t.intern(slices.Compact(pending), t.neighbour(c), s.floating, matched)
}

func (t *table) intern(pending []uint32, before int, floating, matched bool) *state {
	key := []byte{byte(before), 0, 0}
	if floating {
		key[1] = 1
	}
	if matched {
		key[2] = 1
	}
	for _, pc := range pending {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if s := t.states[string(key)]; s != nil {
		return s
	}
	if len(t.states) == maxStates {
		clear(t.states)
		clear(t.initial[:])
		clear(t.afterASCII[:])
	}
	s := &state{
		pending: pending, before: before, floating: floating, matched: matched,
		final: len(pending) == 0 || floating && matched, other: map[rune]*state{},
	}
	t.states[string(key)] = s
	return s
}
