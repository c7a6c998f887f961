package evolve

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// A Part is a share of the items with its own use.
type Part int

// The parts. The optimiser sees the first, the gate the second, and the report the third.
const (
	Train Part = iota
	Validation
	Test
)

func (p Part) String() string { return [...]string{"train", "validation", "test"}[p] }

func salted(salt, name string) [sha256.Size]byte { return sha256.Sum256([]byte(salt + ":" + name)) }

func bucket(salt, group string) uint64 {
	hash := salted(salt, group)
	return binary.BigEndian.Uint64(hash[:]) % 100
}

// PartOf puts half of all groups in train, and a quarter in each other part. A group's part does not depend on what others there are.
func PartOf(salt, group string) Part {
	switch b := bucket(salt, group); {
	case b < 50:
		return Train
	case b < 75:
		return Validation
	}
	return Test
}

// Balance keeps of each kind as many values as the rarest has, by [Sample].
func Balance[T any](salt string, values []T, item func(T) Item) []T {
	counts, fewest := map[string]int{}, len(values)
	for _, value := range values {
		counts[item(value).Kind]++
	}
	for _, count := range counts {
		fewest = min(fewest, count)
	}
	return Sample(salt, values, item, fewest)
}

// A ranked value is its place among others, and the hash of its salted id.
type ranked struct {
	hash [sha256.Size]byte
	at   int
}

func (a ranked) compare(b ranked) int { return bytes.Compare(a.hash[:], b.hash[:]) }

// Rank returns values in the order in which [Sample] prefers them.
func Rank[T any](salt string, values []T, item func(T) Item) []T {
	ranks, ordered := make([]ranked, len(values)), make([]T, len(values))
	for at, value := range values {
		ranks[at] = ranked{salted(salt, item(value).ID), at}
	}
	slices.SortFunc(ranks, ranked.compare)
	for i, r := range ranks {
		ordered[i] = values[r.at]
	}
	return ordered
}

// Sample keeps of each kind so many values at most: those whose salted ids hash lowest. They stay in their order.
func Sample[T any](salt string, values []T, item func(T) Item, most int) (kept []T) {
	kinds, keep := map[string][]ranked{}, make([]bool, len(values))
	for at, value := range values {
		it := item(value)
		kinds[it.Kind] = append(kinds[it.Kind], ranked{salted(salt, it.ID), at})
	}
	for _, kind := range kinds {
		if len(kind) > most {
			slices.SortFunc(kind, ranked.compare)
			kind = kind[:most]
		}
		for _, r := range kind {
			keep[r.at] = true
		}
	}
	for at, value := range values {
		if keep[at] {
			kept = append(kept, value)
		}
	}
	return kept
}
