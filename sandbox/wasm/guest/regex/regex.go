// Package regex matches POSIX regular expressions with GNU's extensions, and Perl's.
//
// A pattern runs on the cheapest engine that is right for it. Plain strings are searched for as such. Otherwise
// a DFA locates the match, and package regexp its groups, or a stepper if there are word edges or single bytes.
// Back-references and look-around need a backtracker, which takes the first alternative that fits
// where POSIX would take the longest.
package regex

import (
	"cmp"
	"iter"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"
)

// Flags choose a pattern's syntax, POSIX basic by default, and how it matches.
type Flags int

// The flags.
const (
	Extended Flags = 1 << iota
	Perl
	Fixed
	IgnoreCase
	Multiline // ^ and $ match at newlines, which . and [^x] do not match
	WholeWord // no letter, digit or underscore may touch the match
	WholeText // the match is all of the text
	Bytes     // each byte is a character, as in the C locale
	Strict    // in extended syntax a stray quantifier or brace is an error, as in sed
	NoGroups  // the caller has no use for the offsets of groups, so a match may lack them
)

// Locale returns Bytes if the environment chooses the C locale.
func Locale(getenv func(string) string) Flags {
	switch cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")) {
	case "", "C", "POSIX":
		return Bytes
	}
	return 0
}

// A Regexp is a compiled pattern. Processes may share one.
type Regexp struct {
	groups   int
	flags    Flags
	required *literals // if set, each match holds one of these
	engine   engine
}

type engine interface {
	match(text []byte) bool
	// finder prepares text for any number of searches.
	finder(text []byte) func(from int) []int
}

const (
	maxCached        = 256
	maxCachedPattern = 4 << 10
)

type cacheKey struct {
	pattern string
	flags   Flags
}

var cache = struct {
	sync.Mutex
	entries map[cacheKey]*Regexp
}{entries: map[cacheKey]*Regexp{}}

// Compile parses a pattern. As in POSIX, it gives no meaning to \n or \t, and a backslash in brackets is itself.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	cache.Lock()
	defer cache.Unlock()
	key := cacheKey{pattern, flags}
	if re := cache.entries[key]; re != nil {
		return re, nil
	}
	re, err := compile([]string{pattern}, flags)
	if err == nil && len(pattern) <= maxCachedPattern {
		if len(cache.entries) == maxCached {
			clear(cache.entries)
		}
		cache.entries[key] = re
	}
	return re, err
}

// CompileAny returns what matches where any of the patterns does. With none, that is nowhere.
func CompileAny(patterns []string, flags Flags) (*Regexp, error) {
	if len(patterns) == 1 {
		return Compile(patterns[0], flags)
	}
	return compile(patterns, flags)
}

func compile(patterns []string, flags Flags) (*Regexp, error) {
	if flags&Perl != 0 && len(patterns) > 0 {
		return compilePerl(patterns, flags)
	}
	if !utf8.ValidString(strings.Join(patterns, "\n")) {
		flags |= Bytes
	}
	t, err := translate(patterns, flags, false)
	if err != nil {
		return nil, err
	}
	if t.plain {
		if set := newLiterals(t.words, flags); set != nil {
			return &Regexp{flags: flags, engine: set}, nil
		}
	}
	re := &Regexp{flags: flags, groups: t.groups}
	tree, err := syntax.Parse(string(t.out), syntax.Perl)
	if err == nil {
		re.required = requiredLiterals(tree)
	}
	if err != nil || t.refersBack { // package regexp also refuses counts above 1000
		if t, err = translate(patterns, flags, true); err == nil {
			re.engine, err = newBacktracker(string(t.out), flags)
		}
		return re, err
	}
	steps, err := newStepper(tree, flags)
	if err != nil {
		return nil, err
	}
	var thorough engine = steps
	if !t.hasEdges && flags&Bytes == 0 {
		thorough = newAutomaton(tree, string(t.out), true)
	}
	re.engine = newDFA(steps, thorough, t.groups > 0 && flags&NoGroups == 0)
	return re, nil
}

// Groups returns the number of parenthesised groups.
func (re *Regexp) Groups() int { return re.groups }

// mayMatch is a quick test that rules most texts out.
func (re *Regexp) mayMatch(text []byte) bool { return re.required == nil || re.required.match(text) }

// Match reports whether text holds a match.
func (re *Regexp) Match(text []byte) bool { return re.mayMatch(text) && re.engine.match(text) }

// FindAt returns the offsets in text of the first match at or after from, then those of each group,
// -1 for one that took no part; or nil. Anchors and word edges see the text before from.
func (re *Regexp) FindAt(text []byte, from int) []int {
	if from > len(text) || !re.mayMatch(text[from:]) {
		return nil
	}
	return re.engine.finder(text)(from)
}

// All yields successive matches as FindAt does, but no empty one that touches the match before it.
func (re *Regexp) All(text []byte) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if !re.mayMatch(text) {
			return
		}
		find := re.engine.finder(text)
		for from, lastEnd := 0, -1; from <= len(text); {
			match := find(from)
			if match == nil || match[1] != lastEnd && !yield(match) {
				return
			}
			switch {
			case match[1] > from:
				from = match[1]
			case re.flags&Bytes != 0:
				from++
			default:
				_, size := utf8.DecodeRune(text[from:])
				from += max(size, 1)
			}
			lastEnd = match[1]
		}
	}
}

func isASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
