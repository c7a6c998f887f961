package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// Level is the chance that a 95% interval lies wholly on one given side of the truth.
const Level = 1 - upperTail

// changes returns each task's sum in the new run less that in the old.
func changes(old, next []Cluster) []Cluster {
	changed := make([]Cluster, len(old))
	for i := range old {
		changed[i] = Cluster{next[i].Sum - old[i].Sum, old[i].Trials}
	}
	return changed
}

// Sampled is [Paired], from each task's passes in two runs.
func Sampled(old, next []Cluster) Difference { return Paired(changes(old, next)) }

// Repeated is the change on these very tasks, where they are no sample of others, so that all chance lies in their repeats.
// Each needs two trials or more. One imaginary odd trial in each run keeps the interval from collapsing.
func Repeated(old, next []Cluster) Difference {
	const imaginary, step = 2, 0.001
	change, _, trials := pool(changes(old, next))
	spread := float64(imaginary)
	for _, run := range [][]Cluster{old, next} {
		for _, c := range run {
			spread += c.Sum * (c.Trials - c.Sum) / (c.Trials - 1)
		}
	}
	variance, critical := spread/(trials*trials), distuv.UnitNormal.Quantile(upperTail)
	margin := critical * math.Sqrt(variance)
	d := Difference{Change: change, Interval: Interval{max(change-margin, -1), min(change+margin, 1)}}

	// A drop adds a spread of its own, taken here to be that of single trials failing.
	needed := critical + distuv.UnitNormal.Quantile(Power)
	d.Detectable = step
	for d.Detectable <= 1 && d.Detectable < needed*math.Sqrt(variance+d.Detectable*(1-d.Detectable)/trials) {
		d.Detectable += step
	}
	return d
}

// PairedMean is the change in an amount for each trial, with Student's interval over tasks. One task gives no interval.
func PairedMean(old, next []Cluster) (change float64, interval *Interval) {
	change, variance, _ := pool(changes(old, next))
	if len(old) < 2 {
		return change, nil
	}
	margin := distuv.StudentsT{Sigma: 1, Nu: float64(len(old) - 1)}.Quantile(upperTail) * math.Sqrt(variance)
	return change, &Interval{change - margin, change + margin}
}

// DropChance is the chance that the new run would pass so few trials if nothing had changed. It is exact, given each task's
// passes in both runs together: Fisher's one-sided test for one task, and Cochran, Mantel and Haenszel's for several.
func DropChance(old, next []Cluster) float64 {
	chances, seen := []float64{1}, 0 // of each number of passes in the new run, and the place there of the number that it had
	for i := range old {
		passes, all := old[i].Sum+next[i].Sum, old[i].Trials+next[i].Trials
		least, most := max(0, passes-old[i].Trials), min(passes, next[i].Trials)
		if least == most {
			continue
		}
		joint, ways := make([]float64, len(chances)+int(most-least)), combin.LogGeneralizedBinomial(all, passes)
		for k := least; k <= most; k++ {
			chance := math.Exp(combin.LogGeneralizedBinomial(next[i].Trials, k) + combin.LogGeneralizedBinomial(old[i].Trials, passes-k) - ways)
			if chance > vanishing {
				floats.AddScaled(joint[int(k-least):][:len(chances)], chance, chances)
			}
		}
		for chances, seen = joint, seen+int(next[i].Sum-least); chances[0] <= vanishing; seen-- {
			chances = chances[1:]
		}
		for chances[len(chances)-1] <= vanishing {
			chances = chances[:len(chances)-1]
		}
	}
	return min(floats.Sum(chances[:min(max(seen+1, 0), len(chances))]), 1)
}

// vanishing chances are dropped, which in a large run are nearly all. The product of two others is still a normal number, and so quick.
const vanishing = 1e-150
