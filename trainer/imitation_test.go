package trainer

import (
	"math"
	"slices"
	"testing"

	"skillslate/results/store"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
)

func TestAPairThatIsPartedAmongPassesHasTheSameGradient(t *testing.T) {
	side := func(prompt, reply int32) []model.Sequence {
		return []model.Sequence{{Tokens: append(slices.Repeat([]int32{prompt}, 10), reply, reply), Targets: []int{10, 11}}}
	}
	m, examples := smallModel(t, 0), []Example{{side(1, 5), side(1, 6)}, {side(2, 7), side(3, 8)}, {side(4, 5), side(4, 9)}}
	var losses []float64
	var gradients [][]float32
	for _, m.MaxRows = range []int{1, 30, 1000} { // all pairs parted, one, and none
		step, _, err := (&Preference{m, smallModel(t, 1), 1, Batches{examples, 3, Order{Count: 3}}}).Gradient(t.Context(), store.Progress{})
		losses, gradients = append(losses, Must(step, err)(t).Loss), append(gradients, Gradient(t, m))
		if gap := Gap(gradients[0], gradients[len(gradients)-1]); !(gap < 1e-5) || math.Abs(step.Loss-losses[0]) > 1e-6 || step.Loss == math.Ln2 {
			t.Errorf("in passes of %d rows, the gradient differs by %g, and the losses are %v", m.MaxRows, gap, losses)
		}
	}
}
