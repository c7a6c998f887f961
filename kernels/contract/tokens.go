package contract

import (
	"fmt"
	"math"

	"skillslate/kernels"
)

var vocabularies = map[Size][]int{Tiny: {19}, Odd: {1, 7, 48, 531}, Large: {5003, 33_000}}

func tokenCases(size Size) (cases []testCase) {
	for _, n := range vocabularies[size] {
		cases = append(cases, testCase{fmt.Sprintf("%d tokens", n), func(t *trial) {
			t.score(n)
			t.sample(n, t.numbers(len(draws)*n, 6))
			if size != Tiny {
				t.sample(n, t.tied(len(draws)*n))
				t.sampleFaults(n)
			}
		}})
	}
	return cases
}

func (t *trial) score(n int) {
	const rows = 3
	for _, bound := range []float32{3, 60} {
		logits, targets := t.filled(plain(rows, n), bound), []int32{0, int32(n / 2), int32(n - 1)}
		dlogits, logProbs := logits, make([]float32, rows)
		if bound < 10 {
			dlogits = t.spoilt(t.operand(logits.Shape))
		}
		t.note("Score", logProbs, t.Score(dlogits, logits, targets, 0.7, func(given []float32) []float32 {
			copy(logProbs, given)
			return t.numbers(rows, 2)
		}))
		t.record("Score's gradient", dlogits)
	}
}

var draws = []kernels.Draw{
	{}, {Temperature: 1}, {Temperature: 0.6}, {Temperature: 2, TopK: 5}, {Temperature: 1, TopK: 1}, {Temperature: 1, TopK: 1 << 20},
	{Temperature: 0.8, TopP: 0.87}, {Temperature: 1, TopP: 1}, {Temperature: 1.5, TopK: 40, TopP: 0.61},
}

// tied returns logits of a few values, one of which is -Inf.
func (t *trial) tied(n int) []float32 {
	logits := make([]float32, n)
	for i := range logits {
		if logits[i] = float32(t.random.IntN(5)); logits[i] == 0 && i > 0 && n > 7*len(draws) {
			logits[i] = float32(math.Inf(-1))
		}
	}
	return logits
}

func (t *trial) sample(n int, logits []float32) {
	lucky := make([]kernels.Draw, len(draws))
	for i, draw := range draws {
		draw.Luck = t.random.Float64()
		lucky[i] = draw
	}
	picks, err := t.Sample(t.holding(plain(len(draws), n), logits), lucky)
	tokens, logProbs := make([]float32, len(draws)), make([]float32, len(draws))
	for i, pick := range picks {
		tokens[i], logProbs[i] = float32(pick.Token), pick.LogProb
		if math.IsNaN(float64(pick.LogProb)) {
			tokens[i] = nan // it may be any
		}
	}
	t.note("Sample's tokens", tokens, err)
	t.note("Sample's log-probabilities", logProbs, nil)
}

func (t *trial) sampleFaults(n int) {
	for _, fault := range []float32{nan, float32(math.Inf(1))} {
		logits := t.numbers(len(draws)*n, 1)
		for i := range draws {
			logits[i*n+t.random.IntN(n)] = fault
		}
		t.sample(n, logits)
	}
}
