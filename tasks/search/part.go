package search

import (
	"iter"
	"math"
	"slices"
)

// partSize is how many texts a part has, so that a posting takes four bytes.
const partSize = math.MaxUint16 + 1

// A part indexes a run of texts. Its postings are one array with no pointers, which the collector need not walk.
type part struct {
	first    int              // the position of its first text
	ids      map[string]int32 // of words
	bounds   []int            // of each word's postings, and then their end
	postings []posting
}

type posting struct{ text, count uint16 }

// newPart indexes as many texts as there are lengths, and sets those to their numbers of words.
func newPart(first int, lengths []float64, words func(text int) iter.Seq[string]) part {
	p := part{first: first, ids: map[string]int32{}}
	type tally struct{ texts, latest int32 }
	var tallies []tally
	texts := make([][]int32, len(lengths))
	var ids []int32
	for text := range texts {
		ids = ids[:0]
		for word := range words(first + text) {
			id, known := p.ids[word]
			if !known {
				id = int32(len(tallies))
				p.ids[word], tallies = id, append(tallies, tally{latest: -1})
			}
			if ids = append(ids, id); tallies[id].latest != int32(text) {
				tallies[id] = tally{tallies[id].texts + 1, int32(text)}
			}
		}
		texts[text], lengths[text] = slices.Clone(ids), float64(len(ids))
	}
	p.bounds = make([]int, len(tallies)+1)
	for id, t := range tallies {
		p.bounds[id+1] = p.bounds[id] + int(t.texts)
	}
	p.fill(texts)
	return p
}

// fill writes the postings of texts, which are lists of words' ids.
func (p *part) fill(texts [][]int32) {
	p.postings = make([]posting, p.bounds[len(p.bounds)-1])
	next, counts := slices.Clone(p.bounds), make([]int32, len(p.ids))
	for text, ids := range texts {
		for _, id := range ids {
			counts[id]++
		}
		for _, id := range ids {
			if counts[id] > 0 {
				p.postings[next[id]] = posting{uint16(text), uint16(min(counts[id], math.MaxUint16))}
				next[id], counts[id] = next[id]+1, 0
			}
		}
	}
}

func (p *part) find(word string) []posting {
	id, known := p.ids[word]
	if !known {
		return nil
	}
	return p.postings[p.bounds[id]:p.bounds[id+1]]
}
