package model_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"skillslate/kernels"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
)

var variants = map[string]map[string]any{
	"llama":   {"mlp_bias": true, "attention_bias": true},
	"qwen2":   {"model_type": "qwen2", "tie_word_embeddings": true},
	"qwen3":   {"model_type": "qwen3"},
	"qwen3.5": Hybrid,
}

var forked = []model.Sequence{
	{Tokens: []int32{5, 6, 7, 8, 9, 10, 11}, Targets: []int{3, 4, 6}},
	{Tokens: []int32{5, 6, 7, 8, 20, 21}, Targets: []int{3, 4, 5}},
	{Tokens: []int32{9, 5, 5}, Targets: []int{1, 2}},
}

func slope(sequence, target int, _ float32) float64 {
	return math.Sin(float64(1 + 3*sequence + target))
}

func TestGradientsAreTheLossesSlopes(t *testing.T) {
	for name, changes := range variants {
		for _, rank := range []int{0, 3} {
			m := Random(t, kernels.Reference{}, Files(t, changes), model.Options{Train: true, Rank: rank, Alpha: 5})
			Must(0, m.Accumulate(t.Context(), forked, 0.8, slope))(t)
			for _, p := range m.Trained() {
				if measured, claimed := slopeAlongGradient(t, m, p); math.Abs(measured-claimed) > 0.01*claimed+1e-3 {
					t.Errorf("%s, rank %d, %s: the loss rises by %g along a gradient of norm %g", name, rank, p.Name, measured, claimed)
				}
			}
		}
	}
}

func slopeAlongGradient(t *testing.T, m *model.Model, p *model.Param) (measured, norm float64) {
	const step = 0.002
	norm = math.Sqrt(Must(m.Device.SumSquares([]kernels.Tensor{p.Grad}))(t))
	if norm == 0 {
		t.Fatalf("%s has no gradient", p.Name)
	}
	lossAfter := func(distance float64) (loss float64) {
		m.Device.Add(p.Value, p.Grad, 1, float32(distance/norm))
		for i, logProbs := range Must(m.LogProbs(t.Context(), forked, 0.8))(t) {
			for target, logProb := range logProbs {
				loss += slope(i, target, 0) * float64(logProb)
			}
		}
		return loss
	}
	defer m.Device.Add(p.Value, p.Grad, 1, float32(step/norm))
	return (lossAfter(step) - lossAfter(-2*step)) / (2 * step), norm
}

// Sequences from two tokens often begin alike, repeat or contain one another.
var sequences = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) (s model.Sequence) {
	s.Tokens = rapid.SliceOfN(rapid.Int32Range(1, 2), 2, 24).Draw(t, "tokens")
	s.Targets = slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(1, len(s.Tokens)-1), 1, -1, rapid.ID).Draw(t, "targets")))
	return s
}), 1, 6)

func TestSharingSplittingAndRecomputingChangeOnlyRounding(t *testing.T) {
	for _, name := range []string{"qwen3", "qwen3.5"} {
		t.Run(name, func(t *testing.T) {
			testSharing(t, Random(t, CPU(t), Files(t, variants[name]), model.Options{Train: true}))
		})
	}
}

func testSharing(t *testing.T, m *model.Model) {
	rapid.Check(t, func(rt *rapid.T) {
		all := sequences.Draw(rt, "sequences")
		m.MaxRows, m.MaxTape = 1000, 1<<30
		var want []float32
		for i := range all {
			want = append(want, Must(m.LogProbs(t.Context(), all[i:i+1], 1))(t)[0]...)
			Must(0, m.Accumulate(t.Context(), all[i:i+1], 1, func(_, target int, _ float32) float64 { return slope(i, target, 0) }))(t)
		}
		wantGradient := Gradient(t, m)
		m.MaxRows, m.MaxTape = rapid.IntRange(1, 100).Draw(rt, "rows"), rapid.Int64Range(0, 100_000).Draw(rt, "tape")
		got := slices.Concat(Must(m.LogProbs(t.Context(), all, 1))(t)...)
		Must(0, m.Accumulate(t.Context(), all, 1, slope))(t)
		if a, b := Gap(want, got), Gap(wantGradient, Gradient(t, m)); !(a < 1e-5 && b < 1e-3) { //nolint:staticcheck // in this form, NaN fails too
			rt.Fatalf("log-probabilities differ by %g, and gradients by %g", a, b)
		}
	})
}

// A counter notes what a model asks of a device.
type counter struct {
	kernels.Device
	live, peak, embedded int
}

func (c *counter) keep(t kernels.Tensor) kernels.Tensor {
	c.live += 1 + int(t.Bytes())
	c.peak = max(c.peak, c.live)
	return t
}

func (c *counter) New(s kernels.Shape) kernels.Tensor { return c.keep(c.Device.New(s)) }

func (c *counter) Index(rows []int32) kernels.Tensor { return c.keep(c.Device.Index(rows)) }

func (c *counter) Plan(h kernels.Heads, runs []kernels.Run) kernels.Tensor {
	return c.keep(c.Device.Plan(h, runs))
}

func (c *counter) Chain(h kernels.DeltaHeads, segments []kernels.Segment) kernels.Tensor {
	return c.keep(c.Device.Chain(h, segments))
}

func (c *counter) Free(t kernels.Tensor) {
	if c.Device.Free(t); t.Exists() {
		c.live -= 1 + int(t.Bytes())
	}
}

func (c *counter) Gather(out, table, index kernels.Tensor) {
	if c.Device.Gather(out, table, index); table.Use == kernels.Weight {
		c.embedded += out.Rows
	}
}

func TestAGroupsPromptIsComputedOnceAndRecomputingSavesMemory(t *testing.T) {
	for _, name := range []string{"llama", "qwen3.5"} {
		t.Run(name, func(t *testing.T) { testMemory(t, maps.Clone(variants[name])) })
	}
}

func testMemory(t *testing.T, changes map[string]any) {
	device := &counter{Device: CPU(t)}
	changes["num_hidden_layers"] = 12
	m := Random(t, device, Files(t, changes), model.Options{Train: true})
	var group []model.Sequence
	for i := range int32(8) {
		group = append(group, model.Sequence{Tokens: append(slices.Repeat([]int32{7}, 300), i, i, i), Targets: []int{300, 301, 302}})
	}
	Must(m.LogProbs(t.Context(), group, 1))(t)
	peakWith := func(tape int64) int {
		before := device.live
		m.MaxTape, device.peak, device.embedded = tape, 0, 0
		Must(0, m.Accumulate(t.Context(), group, 1, slope))(t)
		if device.live != before || device.embedded != 300+8*2 {
			t.Errorf("a pass of %d rows left %d bytes", device.embedded, device.live-before)
		}
		return device.peak - before
	}
	if kept, recomputed := peakWith(1<<30), peakWith(0); 3*recomputed > kept || int64(recomputed) > m.WorkingBytes(device.embedded, true) {
		t.Errorf("%d bytes with every tape, and %d with none, where %d were planned", kept, recomputed, m.WorkingBytes(device.embedded, true))
	}
}
