package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words yields the runs of letters and digits of text, in lower case and without a plural's s.
// In scripts that are written without spaces, each character is a word.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word, rest := nextWord(text); word != ""; word, rest = nextWord(rest) {
			if !yield(normal(word)) {
				return
			}
		}
	}
}

// asciiWordPart spares most bytes the tables of Unicode.
var asciiWordPart = func() (is [256]bool) {
	for c := range utf8.RuneSelf {
		is[c] = isWordPart(rune(c))
	}
	return is
}()

// nextWord returns a text's first word as it is written, which is empty if it has none.
func nextWord(text string) (word, rest string) {
	start, end := 0, 0
	for end < len(text) {
		if asciiWordPart[text[end]] {
			end++
			continue
		}
		size, inWord := 1, false
		if text[end] >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRuneInString(text[end:])
			if inWord = isWordPart(r); inWord && isUnspaced(r) {
				if start == end {
					end += size
				}
				break
			}
		}
		if !inWord && start < end {
			break
		}
		if end += size; !inWord {
			start = end
		}
	}
	return text[start:end], text[end:]
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func normal(word string) string {
	if word = strings.ToLower(word); len(word) > 3 && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// A sieve knows how some words begin, and so rules out most others before they are put in lower case or hashed.
type sieve [32][32]bool

// cell is the same for a word in any case, and for its plural. It is nil for a word that is not ASCII there.
func (s *sieve) cell(word string) *bool {
	first, second := word[0], word[min(1, len(word)-1)]
	if first|second >= utf8.RuneSelf {
		return nil
	}
	return &s[first%32][second%32]
}

func (s *sieve) add(word string) {
	if cell := s.cell(word); cell != nil {
		*cell = true
	}
}

func (s *sieve) mayHave(word string) bool {
	cell := s.cell(word)
	return cell == nil || *cell
}
