package regex

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// An automaton is package regexp, compiled when first needed.
type automaton struct {
	whole func() *regexp.Regexp
	// resumed is set if the pattern looks at what precedes it. Package regexp cannot start mid-text,
	// so this form starts one character early and holds the match in group 1.
	resumed func() *regexp.Regexp
}

func newAutomaton(tree *syntax.Regexp, expr string, longest bool) *automaton {
	lazily := func(expr string) func() *regexp.Regexp {
		return sync.OnceValue(func() *regexp.Regexp {
			re := regexp.MustCompile(expr)
			if longest {
				re.Longest()
			}
			return re
		})
	}
	a := &automaton{whole: lazily(expr)}
	if uses(tree, syntax.OpBeginLine, syntax.OpBeginText, syntax.OpWordBoundary, syntax.OpNoWordBoundary) {
		a.resumed = lazily("(?s:.)(" + expr + ")")
	}
	return a
}

func uses(tree *syntax.Regexp, ops ...syntax.Op) bool {
	return slices.Contains(ops, tree.Op) ||
		slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return uses(sub, ops...) })
}

func (a *automaton) match(text []byte) bool { return a.whole().Match(text) }

func (a *automaton) finder(text []byte) func(int) []int {
	return func(from int) []int {
		var match []int
		if from == 0 || a.resumed == nil {
			match = a.whole().FindSubmatchIndex(text[from:])
		} else {
			_, size := utf8.DecodeLastRune(text[:from])
			from -= size
			if match = a.resumed().FindSubmatchIndex(text[from:]); match != nil {
				match = match[2:]
			}
		}
		for i, offset := range match {
			if offset >= 0 {
				match[i] += from
			}
		}
		return match
	}
}

const (
	// keepGroup names the empty group that stands for Perl's \K.
	keepGroup    = "matchStartsHere"
	maxBacktrack = 8 << 20
)

// A backtracker is package regexp2. Outgrowing its stack is a panic, which ends the process.
type backtracker struct {
	re    *regexp2.Regexp
	keep  int // the number of keepGroup, or -1
	bytes bool
}

func newBacktracker(expr string, flags Flags) (engine, error) {
	re, err := regexp2.Compile(expr, regexp2.RE2, regexp2.OptionMaxBacktrackingStackSize(maxBacktrack))
	if err != nil {
		return nil, err
	}
	return &backtracker{re, re.GroupNumberFromName(keepGroup), flags&Bytes != 0}, nil
}

// decode returns the characters of text and, unless each is one byte, their offsets and the end's.
func (b *backtracker) decode(text []byte) (runes []rune, offsets []int) {
	runes = make([]rune, 0, len(text))
	if b.bytes || isASCII(text) {
		for _, c := range text {
			runes = append(runes, rune(c))
		}
		return runes, nil
	}
	offsets = make([]int, 0, len(text)+1)
	for offset, r := range string(text) {
		runes, offsets = append(runes, r), append(offsets, offset)
	}
	return runes, append(offsets, len(text))
}

func (b *backtracker) match(text []byte) bool {
	runes, _ := b.decode(text)
	matched, err := b.re.MatchRunes(runes)
	if err != nil {
		panic(err)
	}
	return matched
}

func (b *backtracker) finder(text []byte) func(int) []int {
	runes, offsets := b.decode(text)
	return func(from int) (match []int) {
		if offsets != nil {
			from, _ = slices.BinarySearch(offsets, from)
		}
		err := b.re.FindRunesMatches(runes, from, func(view regexp2.MatchView) bool {
			match = b.spans(view)
			return false
		})
		if err != nil {
			panic(err)
		}
		for i, index := range match {
			if offsets != nil && index >= 0 {
				match[i] = offsets[index]
			}
		}
		return match
	}
}

func (b *backtracker) spans(view regexp2.MatchView) []int {
	spans := make([]int, 0, 2*view.GroupCount())
	for group := range view.GroupCount() {
		switch start, length, ok := view.GroupRange(group); {
		case !ok:
			spans = append(spans, -1, -1)
		case group == b.keep:
			spans[0] = min(start, spans[1])
		default:
			spans = append(spans, start, start+length)
		}
	}
	return spans
}
