package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWords(t *testing.T) {
	if got := fmt.Sprint(slices.Collect(Words("Fill-in PDFs, e.g. Café's access 表格v2"))); got != "[fill in pdf e g café s access 表 格 v2]" {
		t.Error(got)
	}
}

func TestScoresAreBM25(t *testing.T) {
	index := NewIndex([]string{"tax form", "tax tax return filing", "garden", "", "tax form"})
	// "form" is in 2 of 5 texts, and the first has 2 words where the mean is 1.8.
	want := math.Log(1+3.5/2.5) * 2.2 / (1 + 1.2*(0.25+0.75*2/1.8))
	if got := index.Scores("Forms form"); math.Abs(got[0]-want) > 1e-8 || got[1] != 0 {
		t.Errorf("%v, want %v first", got, want)
	}
	var ranked []int
	for _, hit := range index.Top("tax form", 4) {
		ranked = append(ranked, hit.Text)
	}
	if !slices.Equal(ranked, []int{0, 4, 1, 2}) {
		t.Error(ranked)
	}
}

func TestOneSearchScoresAsAnIndexDoes(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aAkKKsS1İiéÉ表 -—")), 0, 20, -1)
	rapid.Check(t, func(t *rapid.T) {
		var parts [][2]string
		var whole []string
		for _, pair := range rapid.SliceOf(rapid.SliceOfN(text, 2, 2)).Draw(t, "texts") {
			parts, whole = append(parts, [2]string(pair)), append(whole, pair[0]+" "+pair[1])
		}
		query := text.Draw(t, "query")
		if once, indexed := ScoresOnce(parts, query), NewIndex(whole).Scores(query); !slices.Equal(once, indexed) {
			t.Fatalf("%v, and from an index %v", once, indexed)
		}
	})
}

func TestTopIsTheStartOfAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOf(rapid.SampledFrom([]float64{math.Inf(-1), -1, 0, 1, 2})).Draw(t, "scores")
		n := rapid.IntRange(0, len(scores)+1).Draw(t, "n")
		var want []Hit
		for text, score := range scores {
			want = append(want, Hit{text, score})
		}
		slices.SortStableFunc(want, func(x, y Hit) int { return cmp.Compare(y.Score, x.Score) })
		if got := Top(scores, n); !slices.Equal(got, want[:min(n, len(want))]) {
			t.Fatal(got)
		}
	})
}
