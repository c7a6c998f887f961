package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

var designs = map[string][]int{
	"8 tasks":  slices.Repeat([]int{4}, 8),
	"30 tasks": slices.Repeat([]int{4}, 30),
	"385":      append(slices.Repeat([]int{1}, 161), slices.Repeat([]int{4}, 56)...),
}

// taskRate draws a task's chance of passing, where repeats correlate by rho.
func taskRate(random *rand.Rand, mean, rho float64) float64 {
	switch rho {
	case 0:
		return mean
	case 1:
		return passes(random, mean, 1)
	}
	return distuv.Beta{Alpha: mean * (1/rho - 1), Beta: (1 - mean) * (1/rho - 1), Src: random}.Rand()
}

func passes(random *rand.Rand, rate float64, trials int) (n float64) {
	for range trials {
		if random.Float64() < rate {
			n++
		}
	}
	return n
}

const (
	runs = 400
	// A true coverage of 95% would show less than this in one of a few thousand simulations.
	leastCoverage = 0.91
)

func TestIntervalKeepsItsCoverage(t *testing.T) {
	t.Parallel()
	for name, design := range designs {
		for _, truth := range []float64{0.02, 0.1, 0.3, 0.5, 0.9, 0.98} {
			for _, rho := range []float64{0, 0.5, 1} {
				random, covered := rand.New(rand.NewPCG(1, 1)), 0.0
				for range runs {
					var clusters []Cluster
					for _, trials := range design {
						clusters = append(clusters, Cluster{passes(random, taskRate(random, truth, rho), trials), float64(trials)})
					}
					if _, interval := Proportion(clusters); interval[0] <= truth && truth <= interval[1] {
						covered++
					}
				}
				if covered/runs < leastCoverage {
					t.Errorf("%s at %v with correlation %v: %v", name, truth, rho, covered/runs)
				}
			}
		}
	}
}

func TestSingleTrialsGiveClopperPearson(t *testing.T) {
	t.Parallel()
	clusters := append(slices.Repeat([]Cluster{{1, 1}}, 3), slices.Repeat([]Cluster{{0, 1}}, 7)...)
	// The textbook interval for 3 of 10.
	if share, interval := Proportion(clusters); share != 0.3 || math.Abs(interval[0]-0.0667) > 1e-4 || math.Abs(interval[1]-0.6525) > 1e-4 {
		t.Error(share, interval)
	}
}

func TestRepeatsThatAgreeAddNothing(t *testing.T) {
	t.Parallel()
	_, once := Proportion([]Cluster{{1, 1}, {0, 1}, {0, 1}, {1, 1}, {1, 1}})
	_, often := Proportion([]Cluster{{50, 50}, {0, 50}, {0, 50}, {50, 50}, {50, 50}})
	if often[0] > once[0] || often[1] < once[1] {
		t.Error(once, often)
	}
}

// simulate compares two runs on tasks that each, with the chance broken, can no longer be passed.
func simulate(random *rand.Rand, design []int, base, rho, broken float64) Difference {
	var changes []Cluster
	for _, trials := range design {
		before := taskRate(random, base, rho)
		after := before * (1 - passes(random, broken, 1))
		changes = append(changes, Cluster{passes(random, after, trials) - passes(random, before, trials), float64(trials)})
	}
	return Paired(changes)
}

func TestPairedIntervalKeepsItsCoverage(t *testing.T) {
	t.Parallel()
	for name, design := range designs {
		for _, broken := range []float64{0, 0.1, 0.5} {
			for _, rho := range []float64{0, 0.5, 1} {
				random, covered, truth := rand.New(rand.NewPCG(2, 2)), 0.0, -0.6*broken
				for range runs {
					if d := simulate(random, design, 0.6, rho, broken); d.Interval[0] <= truth && truth <= d.Interval[1] {
						covered++
					}
				}
				if covered/runs < leastCoverage {
					t.Errorf("%s, a change of %v with correlation %v: %v", name, truth, rho, covered/runs)
				}
			}
		}
	}
}

func TestDetectableDropIsDetected(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"30 tasks", "385"} {
		for _, rho := range []float64{0.5, 1} {
			random, claimed, caught := rand.New(rand.NewPCG(3, 3)), 0.0, 0.0
			for range runs {
				claimed += simulate(random, designs[name], 0.6, rho, 0).Detectable / runs
			}
			for range runs {
				if simulate(random, designs[name], 0.6, rho, claimed/0.6).Interval[1] < 0 {
					caught++
				}
			}
			if caught/runs < Power-0.05 || caught/runs > 0.99 {
				t.Errorf("%s with correlation %v: a drop of %.3f is caught %v of the time", name, rho, claimed, caught/runs)
			}
		}
	}
}

func TestDropChanceOfManyCases(t *testing.T) {
	t.Parallel()
	// Each case passes once in the two runs, so the new run's passes are those of a fair coin.
	const cases = 4000
	for _, passed := range []int{0, 1500, 1950, 2000, cases} {
		old := slices.Concat(slices.Repeat([]Cluster{{0, 1}}, passed), slices.Repeat([]Cluster{{1, 1}}, cases-passed))
		next := slices.Concat(slices.Repeat([]Cluster{{1, 1}}, passed), slices.Repeat([]Cluster{{0, 1}}, cases-passed))
		want := distuv.Binomial{N: cases, P: 0.5}.CDF(float64(passed))
		if got := DropChance(old, next); math.Abs(got-want) > 1e-8*want {
			t.Errorf("%d passes: %v, want %v", passed, got, want)
		}
	}
}
