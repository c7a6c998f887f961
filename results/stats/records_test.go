package stats

import (
	"fmt"
	"slices"
	"testing"
)

func TestWilson(t *testing.T) {
	for counts, want := range map[[2]int]string{{75, 100}: "[0.657 0.825]", {107, 164}: "[0.577 0.721]", {0, 10}: "[0.000 0.278]", {10, 10}: "[0.722 1.000]"} {
		if got := fmt.Sprintf("%.3f", Wilson(counts[0], counts[1])); got != want {
			t.Errorf("%v: %s", counts, got)
		}
	}
}

// The same 400 changes say much if they are independent, and little if they come in ten clusters.
func TestBootstrapResamplesWholeClusters(t *testing.T) {
	changes := func(size, up, down int) []Cluster {
		n := float64(size)
		return append(slices.Repeat([]Cluster{{n, n}}, up), slices.Repeat([]Cluster{{-n, n}}, down)...)
	}
	if apart, together := Bootstrap(changes(1, 240, 160), 0), Bootstrap(changes(40, 6, 4), 0); fmt.Sprintf("%.1f %.1f", apart, together) != "[0.1 0.3] [-0.4 0.8]" {
		t.Error(apart, together)
	}
}
