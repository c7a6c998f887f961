//go:build real

package tasks

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestRealShuffleVectors(t *testing.T) {
	data, err := os.ReadFile("../../shared/data/protocol/shuffle.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		key := ShuffleKey(false, cells[0], cells[1])
		if seed, got := strconv.FormatUint(shuffleSeed(key), 10), order(key, 0); seed != cells[2] || got != cells[3] {
			t.Errorf("%s\ngives %s, %s", row, seed, got)
		}
	}
	if len(rows) != 24 {
		t.Errorf("%d vectors", len(rows))
	}
}
