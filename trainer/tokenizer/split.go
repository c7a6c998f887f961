package tokenizer

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// byteLevelPattern is built into the ByteLevel pre-tokenizer.
const byteLevelPattern = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`

// A pattern can backtrack without end. These limits are far above what a published one takes for 16 MiB of text.
const maxBacktracking = 1 << 22

var maxSplitTime = time.Minute

// A splitting is the state of one text's.
type splitting struct {
	atStart  bool // no word or token has been found yet
	deadline time.Time
	err      error
}

// A splitter cuts non-empty text into non-empty words.
type splitter func(s *splitting, text string, onWord func(string))

func keepWhole(_ *splitting, text string, onWord func(string)) { onWord(text) }

func (first splitter) then(next splitter) splitter {
	return func(s *splitting, text string, onWord func(string)) {
		first(s, text, func(word string) {
			next(s, word, onWord)
			s.atStart = false
		})
	}
}

// newPreTokenizer also says whether words are to be spelled in the byte-level alphabet, which is left to the model so
// that it can skip it for the words it has cached.
func newPreTokenizer(c *component) (split splitter, byteLevel bool, err error) {
	split = keepWhole
	for _, step := range c.steps() {
		if byteLevel {
			return nil, false, fmt.Errorf("pre-tokenizer %q is not supported after ByteLevel", step.Type)
		}
		next, err := newSplitter(step)
		if err != nil {
			return nil, false, fmt.Errorf("pre-tokenizer %q: %w", step.Type, err)
		}
		split, byteLevel = split.then(next), step.Type == "ByteLevel"
	}
	return split, byteLevel, nil
}

func newSplitter(c *component) (splitter, error) {
	switch c.Type {
	case "ByteLevel":
		return newByteLevel(c)
	case "Metaspace":
		return newMetaspace(c)
	case "Digits":
		if c.IndividualDigits {
			return isolateDigits, nil
		}
		return isolate(`\p{N}+`)
	case "Split":
		// With Isolated, matches and gaps are treated alike, so invert changes nothing.
		switch {
		case c.Behaviour != "Isolated":
			return nil, fmt.Errorf("behaviour %q is not supported", c.Behaviour)
		case c.Pattern.Regex != nil:
			return isolate(*c.Pattern.Regex)
		case c.Pattern.String != nil:
			return isolate(regexp2.Escape(*c.Pattern.String))
		}
		return nil, errors.New("it has no pattern")
	}
	return nil, errors.New("it is not supported")
}

// A cutter reports the words of a text, given the offsets that part them in rising order.
type cutter struct {
	text   string
	done   int
	onWord func(string)
}

func (c *cutter) cut(at int) {
	if at > c.done {
		c.onWord(c.text[c.done:at])
		c.done = at
	}
}

// isolate makes a word of each match of pattern, and of each gap between matches.
func isolate(pattern string) (splitter, error) {
	// In Oniguruma, which the tokenizers library uses, ^ and $ always match at line ends.
	re, err := regexp2.Compile(pattern, regexp2.Multiline, regexp2.OptionMaxBacktrackingStackSize(maxBacktracking))
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = maxSplitTime
	return func(s *splitting, text string, onWord func(string)) {
		if s.err != nil {
			return
		}
		words := cutter{text: text, onWord: onWord}
		runes, offset := 0, 0
		cutAtRune := func(index int) {
			for ; runes < index; runes++ {
				_, width := utf8.DecodeRuneInString(text[offset:])
				offset += width
			}
			words.cut(offset)
		}
		err := re.FindRunesMatches([]rune(text), 0, func(match regexp2.MatchView) bool {
			index, length, _ := match.GroupRange(0)
			cutAtRune(index)
			cutAtRune(index + length)
			return time.Until(s.deadline) > 0
		})
		if err != nil || time.Until(s.deadline) <= 0 {
			s.err = fmt.Errorf("%s: the pattern %.80q takes too much time or memory to split a text", fileName, pattern)
		}
		words.cut(len(text))
	}, nil
}

func isolateDigits(_ *splitting, text string, onWord func(string)) {
	words := cutter{text: text, onWord: onWord}
	for at, char := range text {
		if unicode.IsNumber(char) {
			words.cut(at)
			words.cut(at + utf8.RuneLen(char))
		}
	}
	words.cut(len(text))
}

func newByteLevel(c *component) (splitter, error) {
	addSpace := splitter(func(_ *splitting, text string, onWord func(string)) {
		if onByDefault(c.AddPrefixSpace) && text[0] != ' ' {
			text = " " + text
		}
		onWord(text)
	})
	if !onByDefault(c.UseRegex) {
		return addSpace, nil
	}
	split, err := isolate(byteLevelPattern)
	return addSpace.then(split), err
}

func newMetaspace(c *component) (splitter, error) {
	space, size := utf8.DecodeRuneInString(c.Replacement)
	if size == 0 || size != len(c.Replacement) {
		return nil, fmt.Errorf("replacement %q is not one character", c.Replacement)
	}
	var always, first bool
	switch c.PrependScheme {
	case "", "always":
		always = onByDefault(c.AddPrefixSpace)
	case "first":
		first = true
	case "never":
	default:
		return nil, fmt.Errorf("prepend_scheme %q is not supported", c.PrependScheme)
	}
	return func(s *splitting, text string, onWord func(string)) {
		text = strings.ReplaceAll(text, " ", c.Replacement)
		if (always || first && s.atStart) && !strings.HasPrefix(text, c.Replacement) {
			text = c.Replacement + text
		}
		words := cutter{text: text, onWord: onWord}
		for at, char := range text {
			if char == space && onByDefault(c.Split) {
				words.cut(at)
			}
		}
		words.cut(len(text))
	}, nil
}
