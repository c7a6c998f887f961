// Package search ranks texts for a query by BM25.
package search

import (
	"cmp"
	"iter"
	"math"
	"slices"

	parallel "github.com/sourcegraph/conc/iter"
)

// The usual constants: how fast a word's count saturates, and how much a text's length weighs.
const k1, b = 1.2, 0.75

// An Index is safe for concurrent searches.
type Index struct {
	parts []part
	norms []float64 // of each text, for its length
}

// NewIndex indexes texts, which are known from then on by their positions.
func NewIndex(texts []string) *Index {
	index := indexWords(len(texts), func(text int) iter.Seq[string] { return Words(texts[text]) })
	index.normalise()
	return index
}

// indexWords makes the parts on all cores, and leaves the texts' lengths in place of their norms.
func indexWords(texts int, words func(text int) iter.Seq[string]) *Index {
	index := &Index{parts: make([]part, (texts+partSize-1)/partSize), norms: make([]float64, texts)}
	parallel.ForEachIdx(index.parts, func(i int, p *part) {
		first := i * partSize
		*p = newPart(first, index.norms[first:min(first+partSize, texts)], words)
	})
	return index
}

// ScoresOnce is [Index.Scores] for texts that are searched only once, each given as a title and the rest.
// It indexes no word but the query's, on all cores.
func ScoresOnce(texts [][2]string, query string) []float64 {
	var likely sieve
	asked := map[string]bool{}
	for word := range Words(query) {
		asked[word] = true
		likely.add(word)
	}
	shared, lengths := make([][]string, len(texts)), make([]float64, len(texts))
	parallel.ForEachIdx(texts, func(i int, pieces *[2]string) {
		length := 0
		for _, piece := range pieces {
			for word, rest := nextWord(piece); word != ""; word, rest = nextWord(rest) {
				if length++; likely.mayHave(word) && asked[normal(word)] {
					shared[i] = append(shared[i], normal(word))
				}
			}
		}
		lengths[i] = float64(length)
	})
	index := indexWords(len(texts), func(text int) iter.Seq[string] { return slices.Values(shared[text]) })
	index.norms = lengths
	index.normalise()
	return index.Scores(query)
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
		x.addScores(scores, word)
	}
	for i, score := range scores {
		scores[i] = math.Round(score*1e9) / 1e9 // so that a tie is a tie on every chip
	}
	return scores
}

func (x *Index) addScores(scores []float64, word string) {
	having := 0
	for _, part := range x.parts {
		having += len(part.find(word))
	}
	rarity := math.Log(1 + (float64(len(scores)-having)+0.5)/(float64(having)+0.5))
	for _, part := range x.parts {
		for _, p := range part.find(word) {
			text := part.first + int(p.text)
			scores[text] += rarity * float64(p.count) * (k1 + 1) / (float64(p.count) + x.norms[text])
		}
	}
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
