package search

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"
)

// maxCandidates is how many others a text is held against, so that the work grows no faster than the texts.
const maxCandidates = 200

// A Likeness is two texts, the earlier first, and the cosine of their words, each weighted by its rarity.
type Likeness struct {
	A, B   int
	Cosine float64
}

// Alike pairs each text with the one most like it, if their cosine reaches least. The most alike come first.
// In a large collection a text meets only those that share its rarest words.
func Alike(texts []string, least float64) []Likeness {
	vectors, holders := vectorsOf(texts)
	spreads := sync.Pool{New: func() any { return new(make(spread, len(holders))) }}
	pairs := make([]Likeness, len(texts))
	iter.ForEachIdx(pairs, func(i int, best *Likeness) {
		own := spreads.Get().(*spread)
		defer spreads.Put(own)
		own.add(vectors[i], 1)
		defer own.add(vectors[i], -1)
		for _, j := range vectors[i].candidates(holders) {
			if cosine := own.dot(vectors[j]); j != i && cosine > best.Cosine {
				*best = Likeness{min(i, j), max(i, j), cosine}
			}
		}
	})
	pairs = slices.DeleteFunc(pairs, func(pair Likeness) bool { return pair.Cosine < least })
	slices.SortFunc(pairs, func(x, y Likeness) int { return cmp.Or(cmp.Compare(y.Cosine, x.Cosine), x.A-y.A, x.B-y.B) })
	return slices.Compact(pairs)
}

// A vector has a text's words in alphabetical order, and a length of 1.
type vector []term

type term struct {
	word   int
	weight float64
}

// vectorsOf numbers the words, and also returns the texts that have each.
func vectorsOf(texts []string) (vectors []vector, holders [][]int) {
	vectors, numbers := make([]vector, len(texts)), map[string]int{}
	for i, words := range iter.Map(texts, func(text *string) []string { return slices.Compact(slices.Sorted(Words(*text))) }) {
		vectors[i] = make(vector, len(words))
		for at, word := range words {
			number, known := numbers[word]
			if !known {
				number, numbers[word], holders = len(holders), len(holders), append(holders, nil)
			}
			vectors[i][at].word, holders[number] = number, append(holders[number], i)
		}
	}
	for _, v := range vectors {
		squares := 0.0
		for i := range v {
			v[i].weight = math.Log(1 + float64(len(texts))/float64(len(holders[v[i].word])))
			squares += v[i].weight * v[i].weight
		}
		for i := range v {
			v[i].weight /= math.Sqrt(squares)
		}
	}
	return vectors, holders
}

func (v vector) candidates(holders [][]int) []int {
	texts := make([]int, 0, maxCandidates)
	for _, rare := range slices.SortedStableFunc(slices.Values(v), func(p, q term) int { return cmp.Compare(q.weight, p.weight) }) {
		list := holders[rare.word]
		texts = append(texts, list[:min(len(list), maxCandidates-len(texts))]...)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// A spread is a vector with a place for every word, so that a product with it takes no search.
type spread []float64

func (s spread) add(v vector, times float64) {
	for _, t := range v {
		s[t.word] += times * t.weight
	}
}

func (s spread) dot(v vector) (sum float64) {
	for _, t := range v {
		sum += s[t.word] * t.weight
	}
	return math.Round(sum*1e6) / 1e6 // so that a tie is a tie on every chip
}
