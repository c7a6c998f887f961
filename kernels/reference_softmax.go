package kernels

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// softmax turns scores into probabilities, and returns the logarithm of the denominator.
func softmax(scores []float64) (logSum float64) {
	top, sum := slices.Max(scores), 0.0
	for _, score := range scores {
		sum += math.Exp(score - top)
	}
	logSum = top + math.Log(sum)
	for i, score := range scores {
		scores[i] = math.Exp(score - logSum)
	}
	return logSum
}

type plan struct {
	Heads
	runs []Run
}

// Plan implements [Device].
func (Reference) Plan(heads Heads, runs []Run) Tensor {
	return Tensor{Data: plan{heads, slices.Clone(runs)}}
}

// A look is one head of one query, and its attention over the rows that it sees.
type look struct {
	Heads
	query, head int
	seen        []int
	weights     []float64
	logSum      float64
}

func (l look) own(t Tensor) []float32 { return row(t, l.query)[l.head*l.Size:][:l.Size] }

func (l look) other(t Tensor, i int) []float32 {
	return row(t, l.seen[i])[l.head/(l.Queries/l.Keys)*l.Size:][:l.Size]
}

func (p plan) looks(q, k Tensor) iter.Seq[look] {
	return func(yield func(look) bool) {
		for _, run := range p.runs {
			var rows []int
			for _, keys := range run.Keys {
				for i := range keys.Count {
					rows = append(rows, keys.First+i)
				}
			}
			for i := range run.Queries.Count * p.Queries {
				query := i / p.Queries
				l := look{Heads: p.Heads, query: run.Queries.First + query, head: i % p.Queries, seen: rows[:len(rows)-run.Queries.Count+query+1]}
				for j := range l.seen {
					l.weights = append(l.weights, dot(l.own(q), l.other(k, j))/math.Sqrt(float64(p.Size)))
				}
				if l.logSum = softmax(l.weights); !yield(l) {
					return
				}
			}
		}
	}
}

func addScaled(to, from []float32, scale float64) {
	for i, value := range from {
		put(&to[i], scale*float64(value), true)
	}
}

// Attend implements [Device].
func (r Reference) Attend(y, logSums, q, k, v, p Tensor) {
	r.Zero(y)
	for l := range p.Data.(plan).looks(q, k) {
		for j, weight := range l.weights {
			addScaled(l.own(y), l.other(v, j), weight)
		}
		if logSums.Exists() {
			row(logSums, l.query)[l.head] = float32(l.logSum)
		}
	}
}

// AttendBack implements [Device].
func (r Reference) AttendBack(dq, dk, dv, dy, y, _, q, k, v, p Tensor) {
	r.Zero(dq)
	r.Zero(dk)
	r.Zero(dv)
	for l := range p.Data.(plan).looks(q, k) {
		mean := dot(l.own(dy), l.own(y))
		for j, weight := range l.weights {
			dscore := weight * (dot(l.own(dy), l.other(v, j)) - mean) / math.Sqrt(float64(l.Size))
			addScaled(l.own(dq), l.other(k, j), dscore)
			addScaled(l.other(dk, j), l.own(q), dscore)
			addScaled(l.other(dv, j), l.own(dy), weight)
		}
	}
}

func tempered(logits []float32, temperature float32) []float64 {
	scores := make([]float64, len(logits))
	for i, logit := range logits {
		scores[i] = float64(logit) / float64(temperature)
	}
	return scores
}

// Sample implements [Device].
func (Reference) Sample(logits Tensor, draws []Draw) ([]Pick, error) {
	picks := make([]Pick, len(draws))
	for i, draw := range draws {
		picks[i] = draw.from(row(logits, i))
	}
	return picks, nil
}

func (d Draw) from(logits []float32) Pick {
	if top := slices.Max(logits); top != top || top > math.MaxFloat32 {
		return Pick{LogProb: float32(math.NaN())}
	} else if d.Temperature == 0 {
		return Pick{Token: int32(slices.Index(logits, top))}
	}
	chances, kept := tempered(logits, d.Temperature), make([]int, len(logits))
	softmax(chances)
	for id := range kept {
		kept[id] = id
	}
	mass := func() (sum float64) {
		for _, id := range kept {
			sum += chances[id]
		}
		return sum
	}
	slices.SortStableFunc(kept, func(a, b int) int { return cmp.Compare(chances[b], chances[a]) })
	if d.TopK > 0 {
		kept = kept[:min(d.TopK, len(kept))]
	}
	if d.TopP > 0 {
		kept = kept[:reaching(kept, chances, float64(d.TopP)*mass())+1]
	}
	slices.Sort(kept)
	id := kept[reaching(kept, chances, d.Luck*mass())]
	return Pick{int32(id), float32(math.Log(chances[id] / mass()))}
}

// reaching returns the place of the first id at which the running sum of chances is over the goal, or else of the last.
func reaching(ids []int, chances []float64, goal float64) int {
	for i, id := range ids {
		if goal -= chances[id]; goal < 0 {
			return i
		}
	}
	return len(ids) - 1
}

// Score implements [Device].
func (Reference) Score(dlogits, logits Tensor, targets []int32, temperature float32, slopes func([]float32) []float32) error {
	logProbs, chances := make([]float32, len(targets)), make([][]float64, len(targets))
	for i, target := range targets {
		chances[i] = tempered(row(logits, i), temperature)
		score := chances[i][target]
		logProbs[i] = float32(score - softmax(chances[i]))
	}
	scales := slopes(logProbs)
	for i := 0; dlogits.Exists() && i < len(targets); i++ {
		chances[i][targets[i]]--
		for j, chance := range chances[i] {
			row(dlogits, i)[j] = -scales[i] * float32(chance)
		}
	}
	return nil
}
