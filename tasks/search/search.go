// Package search ranks texts for a query by BM25.
package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/sourcegraph/conc/iter"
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
	for i, text := range texts {
		for word := range Words(text) {
			index.add(i, word)
			index.norms[i]++
		}
	}
	index.normalise()
	return index
}

// ScoresOnce is [Index.Scores] for texts that are searched only once, each given as a title and the rest.
// It indexes no word but the query's, on all cores.
func ScoresOnce(texts [][2]string, query string) []float64 {
	index := &Index{postings: map[string][]posting{}, norms: make([]float64, len(texts))}
	var asked sieve
	for word := range Words(query) {
		index.postings[word] = nil
		asked.add(word)
	}
	shared := make([][]string, len(texts))
	iter.ForEachIdx(texts, func(i int, parts *[2]string) {
		length := 0
		for _, part := range parts {
			for word, rest := nextWord(part); word != ""; word, rest = nextWord(rest) {
				if length++; asked.mayHave(word) && index.has(normal(word)) {
					shared[i] = append(shared[i], normal(word))
				}
			}
		}
		index.norms[i] = float64(length)
	})
	for i, words := range shared {
		for _, word := range words {
			index.add(i, word)
		}
	}
	index.normalise()
	return index.Scores(query)
}

func (x *Index) has(word string) bool {
	_, has := x.postings[word]
	return has
}

func (x *Index) add(text int, word string) {
	list := x.postings[word]
	if last := len(list) - 1; last >= 0 && list[last].text == int32(text) {
		list[last].count++
	} else {
		x.postings[word] = append(list, posting{int32(text), 1})
	}
}

// normalise turns the texts' lengths into their norms.
func (x *Index) normalise() {
	total := 0.0
	for _, length := range x.norms {
		total += length
	}
	for i, length := range x.norms {
		// The conversion rounds the product, so that chips that fuse it with the sum rank the same.
		x.norms[i] = k1 * (1 - b + float64(b*length*float64(len(x.norms))/max(total, 1)))
	}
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
	if n <= 0 {
		return nil
	}
	var top []Hit
	least := math.Inf(-1) // of the n best so far, as of the last trim
	trim := func() {
		slices.SortFunc(top, func(x, y Hit) int { return cmp.Or(cmp.Compare(y.Score, x.Score), x.Text-y.Text) })
		top = top[:min(len(top), n)]
	}
	for text, score := range scores {
		if len(top) >= n && score <= least {
			continue
		}
		if top = append(top, Hit{text, score}); len(top)/2 == n {
			trim()
			least = top[n-1].Score
		}
	}
	trim()
	return top
}
