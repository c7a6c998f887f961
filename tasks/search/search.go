// Package search ranks texts for a query by BM25.
package search

import (
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The usual constants: how fast a word's count saturates, and how much a text's length weighs.
const k1, b = 1.2, 0.75

// An Index is safe for concurrent searches.
type Index struct {
	postings map[string][]posting
	norms    []float64 // of each text, for its length
}

type posting struct{ text, count int32 }

// NewIndex indexes texts, which are known from then on by their positions.
func NewIndex(texts []string) *Index {
	index := &Index{postings: map[string][]posting{}, norms: make([]float64, len(texts))}
	total := 0.0
	for i, text := range texts {
		for word := range Words(text) {
			list := index.postings[word]
			if last := len(list) - 1; last >= 0 && list[last].text == int32(i) {
				list[last].count++
			} else {
				index.postings[word] = append(list, posting{int32(i), 1})
			}
			index.norms[i]++
			total++
		}
	}
	for i, length := range index.norms {
		// The conversion rounds the product, so that chips that fuse it with the sum rank the same.
		index.norms[i] = k1 * (1 - b + float64(b*length*float64(len(texts))/max(total, 1)))
	}
	return index
}

// Scores returns each text's score. A word of the query counts once, however often it stands there.
func (x *Index) Scores(query string) []float64 {
	scores := make([]float64, len(x.norms))
	seen := map[string]bool{}
	for word := range Words(query) {
		if seen[word] {
			continue
		}
		seen[word] = true
		list := x.postings[word]
		rarity := math.Log(1 + (float64(len(scores)-len(list))+0.5)/(float64(len(list))+0.5))
		for _, p := range list {
			scores[p.text] += rarity * float64(p.count) * (k1 + 1) / (float64(p.count) + x.norms[p.text])
		}
	}
	for i, score := range scores {
		scores[i] = math.Round(score*1e9) / 1e9 // so that a tie is a tie on every chip
	}
	return scores
}

// A Hit is a text's position and score.
type Hit struct {
	Text  int
	Score float64
}

// Top returns the n best texts, best first. Ties go to the earlier.
func (x *Index) Top(query string, n int) []Hit { return Top(x.Scores(query), n) }

// Top returns the n highest of any scores, best first. Ties go to the earlier.
func Top(scores []float64, n int) []Hit {
	var top []Hit
	for text, score := range scores {
		at := len(top)
		for at > 0 && top[at-1].Score < score {
			at--
		}
		if at < n {
			top = slices.Insert(top[:min(len(top), n-1)], at, Hit{text, score})
		}
	}
	return top
}

// Words yields the runs of letters and digits of text, in lower case and without a plural's s.
// In scripts that are written without spaces, each character is a word.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		for run := range strings.FieldsFuncSeq(strings.ToLower(text), isBreak) {
			for run != "" {
				end := strings.IndexFunc(run, isUnspaced)
				if end < 0 {
					end = len(run)
				} else if end == 0 {
					_, end = utf8.DecodeRuneInString(run)
				}
				if !yield(singular(run[:end])) {
					return
				}
				run = run[end:]
			}
		}
	}
}

func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func singular(word string) string {
	if len(word) > 3 && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}
