package search

import (
	"slices"
	"testing"
)

func TestATextScoresTheSameInAnyPart(t *testing.T) {
	some := []string{"red fox", "fox and fox", "", "a red hen", "hens"}
	padding := make([]string, partSize-2)
	together := NewIndex(slices.Concat(some, padding)).Scores("red fox hen")[:len(some)]
	apart := NewIndex(slices.Concat(padding, some)).Scores("red fox hen")[len(padding):]
	if !slices.Equal(together, apart) || slices.Index(apart, 0) != 2 || apart[4] == 0 {
		t.Errorf("%v in one part, and %v in two", together, apart)
	}
}
