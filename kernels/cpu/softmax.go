package cpu

import (
	"math"
	"slices"

	"skillslate/kernels"
)

// bucket is the number of tokens that share a partial sum, by which a search skips them.
const bucket = 256

// weigh turns logits into weights, the greatest of which is 1, and returns their total. It leaves each bucket's in s.sums.
func (d *Device) weigh(s *scratch, logits []float32, top, temperature float32) (total float64) {
	s.sums = s.sums[:0]
	for part := range slices.Chunk(logits, bucket) {
		sum := float64(d.set.Exp(&part[0], len(part), top, min(1/temperature, math.MaxFloat32)))
		s.sums, total = append(s.sums, sum), total+sum
	}
	return total
}

// Score implements [kernels.Device].
func (d *Device) Score(dlogits, logits kernels.Tensor, targets []int32, temperature float32, slopes func([]float32) []float32) error {
	require(plain(logits, len(targets), logits.Cols) && (!dlogits.Exists() || alike(logits, dlogits)), "Score")
	logProbs := make([]float32, len(targets))
	d.crew.each(len(targets), 2*logits.Cols, func(s *scratch, i int) {
		own := row(logits, i)
		top := d.set.Largest(&own[0], len(own))
		score := (float64(own[targets[i]]) - float64(top)) / float64(temperature)
		total := d.weigh(s, own, top, temperature)
		d.set.Scale(&own[0], &own[0], len(own), float32(1/total))
		logProbs[i] = float32(score - math.Log(total))
	})
	if scales := slopes(logProbs); dlogits.Exists() {
		d.crew.each(len(targets), logits.Cols/2, func(_ *scratch, i int) {
			probabilities := row(logits, i)
			probabilities[targets[i]]--
			d.set.Scale(&row(dlogits, i)[0], &probabilities[0], logits.Cols, -scales[i])
		})
	}
	return nil
}

// Sample implements [kernels.Device].
func (d *Device) Sample(logits kernels.Tensor, draws []kernels.Draw) ([]kernels.Pick, error) {
	require(plain(logits, len(draws), logits.Cols), "Sample")
	picks := make([]kernels.Pick, len(draws))
	d.crew.each(len(draws), 2*logits.Cols, func(s *scratch, i int) { picks[i] = d.sample(s, row(logits, i), draws[i]) })
	return picks, nil
}

func (d *Device) sample(s *scratch, logits []float32, draw kernels.Draw) kernels.Pick {
	top, token := d.set.Largest(&logits[0], len(logits)), 0
	if draw.Temperature == 0 {
		token = slices.Index(logits, top)
	}
	weights, total := logits, d.weigh(s, logits, top, draw.Temperature)
	switch {
	case math.IsNaN(total):
		return kernels.Pick{LogProb: float32(math.NaN())}
	case draw.Temperature == 0:
		return kernels.Pick{Token: int32(token)}
	case draw.TopK > 0 && draw.TopK < len(weights) || draw.TopP > 0 && draw.TopP < 1:
		kept := s.likeliest(weights, total, draw)
		slices.SortFunc(kept, func(a, b rank) int { return a.token() - b.token() })
		total = mass(kept)
		i, _ := reach(kept, rank.weight, float64(draw.Luck*total))
		token = kept[i].token()
	default:
		i, rest := reach(s.sums, func(sum float64) float64 { return sum }, float64(draw.Luck*total))
		part := cut(len(weights), bucket, i)
		j, _ := reach(weights[part.First:][:part.Count], func(weight float32) float64 { return float64(weight) }, rest)
		token = part.First + j
	}
	return kernels.Pick{Token: int32(token), LogProb: float32(math.Log(float64(weights[token]) / total))}
}

// reach returns the first item at which the running sum of weights is over the goal, or else the last that has any weight,
// and what was left of the goal before it.
func reach[T any](items []T, weight func(T) float64, goal float64) (place int, rest float64) {
	for i, item := range items {
		if w := weight(item); w > 0 {
			place, rest = i, goal
			if goal -= w; goal < 0 {
				break
			}
		}
	}
	return place, rest
}

// A rank is a token and its weight, packed so that the likeliest sort first, and equals in the order of their ids.
type rank uint64

func rankOf(token int, weight float32) rank { return rank(^math.Float32bits(weight))<<32 | rank(token) }

func (r rank) token() int { return int(uint32(r)) }

func (r rank) weight() float64 { return float64(math.Float32frombits(^uint32(r >> 32))) }

func mass(ranks []rank) (sum float64) {
	for _, r := range ranks {
		sum += r.weight()
	}
	return sum
}

// likeliest returns the tokens that a draw keeps. It lowers a floor until enough are above it, and sorts only those.
func (s *scratch) likeliest(weights []float32, total float64, draw kernels.Draw) []rank {
	const leastWeight = 0x1p-65 // Exp gives nothing between this and 0
	limited := draw.TopK > 0 && draw.TopK < len(weights)
	for floor := float32(1.0 / 16); ; floor /= 4 {
		s.collect(weights, floor)
		if floor < leastWeight || limited && len(s.ranks) >= draw.TopK || !limited && mass(s.ranks) > float64(draw.TopP)*total {
			break
		}
	}
	kept := s.ranks
	slices.Sort(kept)
	if limited {
		kept = kept[:min(draw.TopK, len(kept))]
		total = mass(kept)
	}
	if draw.TopP > 0 {
		last, _ := reach(kept, rank.weight, float64(float64(draw.TopP)*total))
		kept = kept[:last+1]
	}
	return kept
}

func (s *scratch) collect(weights []float32, floor float32) {
	s.ranks = s.ranks[:0]
	for i, sum := range s.sums {
		if sum < float64(floor) {
			continue
		}
		part := cut(len(weights), bucket, i)
		for j, weight := range weights[part.First:][:part.Count] {
			if weight >= floor {
				s.ranks = append(s.ranks, rankOf(part.First+j, weight))
			}
		}
	}
}
