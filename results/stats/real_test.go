//go:build real

package stats

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

type twoRuns struct {
	Old, New []int // passes of each task
	Repeats  int
}

// figures are in the order of testdata/peer.py.
func (r twoRuns) figures() []float64 {
	var old, next []Cluster
	for i := range r.Old {
		old, next = append(old, Cluster{float64(r.Old[i]), float64(r.Repeats)}), append(next, Cluster{float64(r.New[i]), float64(r.Repeats)})
	}
	_, proportion := Proportion(next)
	sampled := Sampled(old, next).Interval
	found := slices.Concat([]float64{DropChance(old, next)}, proportion[:], sampled[:])
	if r.Repeats > 1 {
		repeated := Repeated(old, next).Interval
		found = append(found, repeated[:]...)
	}
	if _, mean := PairedMean(old, next); mean != nil {
		found = append(found, mean[:]...)
	}
	return found
}

func drawRuns() (all []twoRuns) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, tasks := range []int{1, 2, 20, 60} {
		for _, repeats := range []int{1, 4, 10, 100} {
			for range 12 {
				r := twoRuns{make([]int, tasks), make([]int, tasks), repeats}
				for i := range tasks {
					chance := min(1.3*random.Float64(), 1)
					for range repeats {
						if random.Float64() < chance {
							r.Old[i]++
						}
						if random.Float64() < 0.9*chance {
							r.New[i]++
						}
					}
				}
				all = append(all, r)
			}
		}
	}
	return all
}

func TestRealAgreesWithSciPy(t *testing.T) {
	all := drawRuns()
	input, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	peer := exec.CommandContext(t.Context(), os.Getenv("SCIPY_PYTHON"), "-W", "ignore", "testdata/peer.py")
	peer.Stdin, peer.Stderr = bytes.NewReader(input), os.Stderr
	output, err := peer.Output()
	if err != nil {
		t.Fatal("$SCIPY_PYTHON: ", err)
	}
	var want [][]float64
	if err := json.Unmarshal(output, &want); err != nil || len(want) != len(all) {
		t.Fatal(len(want), err)
	}
	for i, r := range all {
		if got := r.figures(); !floats.EqualApprox(got, want[i], 1e-9) {
			t.Errorf("%v:\n got %v\nwant %v", r, got, want[i])
		}
	}
}
