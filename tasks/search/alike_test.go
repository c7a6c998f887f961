package search

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAlikeLeavesOutWordsThatAllShare(t *testing.T) {
	texts := []string{
		"Use when filling in PDF tax forms", "Use when sending mail", "Use when filling in tax forms", "Use when totalling invoices", "Use when deploying",
	}
	if got := Alike(texts, 0.5); len(got) != 1 || got[0].A != 0 || got[0].B != 2 {
		t.Error(got)
	}
}

func TestAlikeFindsEveryCopy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`[a-f]{1,2}( [a-f]{1,2}){0,5}`), 1, 40).Draw(t, "texts")
		copied := len(texts)
		texts = append(texts, strings.ToUpper(rapid.SampledFrom(texts).Draw(t, "original")))
		if got := Alike(texts, 1); !slices.ContainsFunc(got, func(pair Likeness) bool { return pair.B == copied }) {
			t.Error(got)
		}
	})
}
