package page

import (
	"strings"
	"testing"

	"skillslate/results/record"
)

func TestOnlyNewTextCountsTowardsTheLimit(t *testing.T) {
	saying := func(word string) record.Trial {
		return record.Trial{Messages: []record.Message{{Content: strings.Repeat(word, 1000)}}}
	}
	v := newViewer()
	v.size = maxViewerBytes - 1500
	for range 2 {
		if err := v.add(0, saying("a")); err != nil {
			t.Fatal(err)
		}
	}
	if err := v.add(0, saying("b")); err == nil || !strings.Contains(err.Error(), "--no-transcripts") {
		t.Error(err)
	}
}
