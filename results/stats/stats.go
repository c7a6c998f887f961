// Package stats has the intervals of a leaderboard. A task's repeats are not independent, so a task is the unit.
//
// With few tasks, or all of them passed or failed, the spread that was seen understates the spread that there is.
// Both methods therefore estimate it with two imaginary tasks added, one at each extreme.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	confidence = 0.95
	// Power is the least chance of noticing the drop that a [Difference] calls detectable.
	Power = 0.8

	upperTail = (1 + confidence) / 2
)

// A Cluster is a task's trials, and the sum of their outcomes.
type Cluster struct{ Sum, Trials float64 }

// An Interval is a 95% confidence interval.
type Interval [2]float64

// pool returns the mean over all trials, its variance between clusters, and the number of trials.
func pool(clusters []Cluster) (mean, variance, trials float64) {
	for _, c := range clusters {
		mean, trials = mean+c.Sum, trials+c.Trials
	}
	mean /= trials
	for _, c := range clusters {
		residual := (c.Sum - mean*c.Trials) / trials
		variance += residual * residual
	}
	n := float64(len(clusters))
	return mean, variance * n / (n - 1), trials
}

// withExtremes adds two tasks whose trials all came out as low, and all as high. They are the size of the average trial's task.
func withExtremes(clusters []Cluster, low, high float64) []Cluster {
	size, _ := sizes(clusters)
	return append(clusters[:len(clusters):len(clusters)], Cluster{low * size, size}, Cluster{high * size, size})
}

// sizes returns the size of the average trial's task, and how many equal tasks the clusters are worth.
func sizes(clusters []Cluster) (size, worth float64) {
	var trials, squares float64
	for _, c := range clusters {
		trials, squares = trials+c.Trials, squares+c.Trials*c.Trials
	}
	return squares / trials, trials * trials / squares
}

// Proportion returns the share of trials that passed. Its interval is Clopper and Pearson's, on as many independent trials
// as the clusters are worth (Korn and Graubard's method). There must be at least one cluster.
func Proportion(clusters []Cluster) (share float64, interval Interval) {
	share, _, trials := pool(clusters)
	mean, variance, padded := pool(withExtremes(clusters, 0, 1))
	designEffect := variance / (mean * (1 - mean) / (padded - 1))
	n := trials / max(designEffect, 1)

	interval = Interval{0, 1}
	if share > 0 {
		interval[0] = distuv.Beta{Alpha: n * share, Beta: n*(1-share) + 1}.Quantile(1 - upperTail)
	}
	if share < 1 {
		interval[1] = distuv.Beta{Alpha: n*share + 1, Beta: n * (1 - share)}.Quantile(upperTail)
	}
	return share, interval
}

// A Difference is a change in the share of trials that passed, on the same tasks.
type Difference struct {
	Change     float64
	Interval   Interval
	Detectable float64 // the least drop whose interval would exclude zero with the chance Power; above 1 if none would
}

// Paired takes for each task its passes in the new run less those in the old. With one trial a task,
// its interval is close to Bonett and Price's for paired proportions.
func Paired(changes []Cluster) Difference {
	const step = 0.001
	change, seen, _ := pool(changes)
	centre, variance, _ := pool(withExtremes(changes, -1, 1))
	_, worth := sizes(changes)
	critical, luck := distuv.UnitNormal.Quantile(upperTail), distuv.UnitNormal.Quantile(Power)
	margin := critical * math.Sqrt(variance)
	d := Difference{Change: change, Interval: Interval{max(min(centre-margin, change), -1), min(max(centre+margin, change), 1)}}

	// A drop adds a spread of its own, taken here to be that of whole tasks turning from passed to failed.
	shrunk := worth / (worth + 2)
	for d.Detectable = step; d.Detectable <= 1; d.Detectable += step {
		added := d.Detectable * (1 - d.Detectable) * shrunk * shrunk / worth
		if d.Detectable*shrunk >= critical*math.Sqrt(variance+added)+luck*math.Sqrt(seen*shrunk*shrunk+added) {
			break
		}
	}
	return d
}
