package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Wilson is the score interval of a share of independent trials, of which there must be one at least.
func Wilson(right, trials int) Interval {
	z, n := distuv.UnitNormal.Quantile(upperTail), float64(trials)
	centre, margin := float64(right)+z*z/2, z*math.Sqrt(float64(right)*float64(trials-right)/n+z*z/4)
	return Interval{max(centre-margin, 0) / (n + z*z), min((centre+margin)/(n+z*z), 1)}
}

const bootstrapDraws = 2000

// Bootstrap is the percentile interval of the mean over all trials, from resampling whole clusters.
func Bootstrap(clusters []Cluster, seed uint64) Interval {
	random, means := rand.New(rand.NewPCG(seed, 0)), make([]float64, bootstrapDraws)
	for i := range means {
		var drawn Cluster
		for range clusters {
			c := clusters[random.IntN(len(clusters))]
			drawn.Sum, drawn.Trials = drawn.Sum+c.Sum, drawn.Trials+c.Trials
		}
		means[i] = drawn.Sum / drawn.Trials
	}
	slices.Sort(means)
	return Interval{stat.Quantile(1-upperTail, stat.Empirical, means, nil), stat.Quantile(upperTail, stat.Empirical, means, nil)}
}
