package search

import (
	"cmp"
	"math"
	"slices"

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
	index := NewIndex(texts)
	vectors := iter.Map(texts, func(text *string) vector { return index.vector(*text) })
	pairs := make([]Likeness, len(texts))
	iter.ForEachIdx(pairs, func(i int, best *Likeness) {
		for _, j := range index.candidates(vectors[i]) {
			if cosine := vectors[i].dot(vectors[j]); j != i && cosine > best.Cosine {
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
	word   string
	weight float64
}

func (x *Index) vector(text string) (v vector) {
	squares := 0.0
	for _, word := range slices.Compact(slices.Sorted(Words(text))) {
		weight := math.Log(1 + float64(len(x.norms))/float64(x.having(word)))
		v, squares = append(v, term{word, weight}), squares+weight*weight
	}
	for i := range v {
		v[i].weight /= math.Sqrt(squares)
	}
	return v
}

func (v vector) dot(w vector) (sum float64) {
	for len(v) > 0 && len(w) > 0 {
		switch cmp.Compare(v[0].word, w[0].word) {
		case -1:
			v = v[1:]
		case 1:
			w = w[1:]
		default:
			sum, v, w = sum+v[0].weight*w[0].weight, v[1:], w[1:]
		}
	}
	return math.Round(sum*1e6) / 1e6 // so that a tie is a tie on every chip
}

func (x *Index) candidates(v vector) (texts []int) {
	for _, rare := range slices.SortedStableFunc(slices.Values(v), func(p, q term) int { return cmp.Compare(q.weight, p.weight) }) {
		for _, part := range x.parts {
			list := part.find(rare.word)
			for _, p := range list[:min(len(list), maxCandidates-len(texts))] {
				texts = append(texts, part.first+int(p.text))
			}
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}
