package regex

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// literals finds the leftmost and then longest of some strings.
type literals struct {
	flags   Flags
	only    []byte // set if there is one string and case matters
	words   map[string]bool
	lengths []int // of words, longest first
	// Bit i of starts[c] says that some word has c at offset i, for offsets below window.
	starts [256]uint16
	window int
}

// newLiterals returns nil for words that it cannot search for: an empty one, or case beyond ASCII.
func newLiterals(words []string, flags Flags) *literals {
	l := &literals{flags: flags, words: make(map[string]bool, len(words)), window: 16}
	fold := flags&IgnoreCase != 0
	for _, word := range words {
		if word == "" || fold && !isASCII(word) {
			return nil
		}
		if fold {
			word = strings.ToLower(word)
		}
		l.words[word] = true
		l.window = min(l.window, len(word))
		if !slices.Contains(l.lengths, len(word)) {
			l.lengths = append(l.lengths, len(word))
		}
		for i := range l.window {
			l.starts[word[i]] |= 1 << i
			if fold {
				l.starts[unicode.ToUpper(rune(word[i]))] |= 1 << i
			}
		}
	}
	slices.Sort(l.lengths)
	slices.Reverse(l.lengths)
	if len(words) == 1 && !fold {
		l.only = []byte(words[0])
	}
	return l
}

func (l *literals) match(text []byte) bool {
	start, _ := l.index(text, 0)
	return start >= 0
}

func (l *literals) finder(text []byte) func(int) []int {
	return func(from int) []int {
		if start, end := l.index(text, from); start >= 0 {
			return []int{start, end}
		}
		return nil
	}
}

func (l *literals) index(text []byte, from int) (start, end int) {
	if l.flags&WholeText != 0 {
		if from == 0 && l.has(text) {
			return 0, len(text)
		}
		return -1, -1
	}
	for start = l.candidate(text, from); start >= 0; start = l.candidate(text, start+1) {
		for _, length := range l.lengths {
			end = start + length
			if end <= len(text) && l.has(text[start:end]) && (l.flags&WholeWord == 0 || l.standsAlone(text, start, end)) {
				return start, end
			}
		}
	}
	return -1, -1
}

// candidate returns the next offset at which a word may start, or -1. It reads a window from its end, and skips past
// the first byte that fits no word, so that most bytes are never read.
func (l *literals) candidate(text []byte, start int) int {
	for window := l.window; start+window <= len(text); {
		at := start + window - 1
		offsets := l.starts[text[at]]
		for offsets != 0 && at > start {
			at--
			offsets = offsets >> 1 & l.starts[text[at]]
		}
		if offsets != 0 {
			return start
		}
		start = at + 1
	}
	return -1
}

func (l *literals) has(word []byte) bool {
	if l.only != nil {
		return bytes.Equal(word, l.only)
	}
	if l.flags&IgnoreCase == 0 {
		return l.words[string(word)]
	}
	lower := make([]byte, 0, 64)
	for _, c := range word {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower = append(lower, c)
	}
	return l.words[string(lower)]
}

func (l *literals) standsAlone(text []byte, start, end int) bool {
	before, _ := utf8.DecodeLastRune(text[:start])
	after, _ := utf8.DecodeRune(text[end:])
	return !isWord(before, l.flags&Bytes != 0) && !isWord(after, l.flags&Bytes != 0)
}

func isWord(r rune, asciiOnly bool) bool {
	if r < utf8.RuneSelf || asciiOnly {
		return syntax.IsWordChar(r)
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// requiredLiterals returns strings of which each match holds one, or nil.
func requiredLiterals(tree *syntax.Regexp) *literals {
	var flags Flags
	words := required(tree, &flags)
	if words == nil {
		return nil
	}
	return newLiterals(words, flags)
}

// required adds IgnoreCase to flags if it meets a literal that needs it.
func required(tree *syntax.Regexp, flags *Flags) (words []string) {
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase != 0 {
			*flags |= IgnoreCase
		}
		// Beyond ASCII, the bytes that a character stands for depend on the Bytes flag.
		if word := string(tree.Rune); isASCII(word) {
			return []string{word}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(tree.Sub[0], flags)
	case syntax.OpConcat:
		for _, sub := range tree.Sub {
			if other := required(sub, flags); shortest(other) > shortest(words) {
				words = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range tree.Sub {
			other := required(sub, flags)
			if other == nil {
				return nil
			}
			words = append(words, other...)
		}
	}
	return words
}

func shortest(words []string) int {
	if words == nil {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}
