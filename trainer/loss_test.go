package trainer

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer/credit"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
	"skillslate/trainer/safetensors"
)

func smallModel(t *testing.T, seed uint64) *model.Model {
	device := CPU(t)
	return Random(t, device, Files(t, nil), model.Options{Train: true, Seed: seed})
}

var testLoss = Loss{Lambda: 0.2, Beta: 0.05, Temperature: 1}

// unevenBatch has eight rollouts of two prompts, as the model would have sampled them but for an offset in their log-probabilities.
func unevenBatch(t *testing.T, m *model.Model, offset float32) []Trajectory {
	batch, rollouts := make([]Trajectory, 8), make([]credit.Rollout, 8)
	for i := range batch {
		generated := 2 + 3*i
		reply := record.Sampled{Tokens: slices.Concat(slices.Repeat([]int32{int32(i / 4)}, 10), slices.Repeat([]int32{int32(10 + i)}, generated)), From: 10}
		for _, logProb := range Must(m.LogProbs(t.Context(), Sequences([]record.Sampled{reply}), 1))(t)[0] {
			reply.LogProbs = append(reply.LogProbs, logProb+offset)
		}
		read := credit.Read{Category: []record.Category{record.Oracle, record.Misleading}[i%2], Call: credit.Span{0, 2}, Identity: credit.Span{1, 2}}
		rollouts[i] = credit.Rollout{Group: string(rune('a' + i/4)), Reward: new(float64(i % 3)), LossMask: slices.Repeat([]int{1}, generated), Reads: []credit.Read{read}}
		batch[i].Replies = []record.Sampled{reply}
	}
	for i, c := range Must(credit.MethodNamed("skillgate"))(t).Assign(rollouts) {
		batch[i].Credit = c
	}
	return batch
}

func TestMicroBatchesGiveTheSameGradient(t *testing.T) {
	m, reference := smallModel(t, 0), smallModel(t, 1)
	batch := unevenBatch(t, m, 0.1)
	want := Must(testLoss.Accumulate(t.Context(), m, reference, batch))(t)
	wantGradient := Gradient(t, m)
	for _, m.MaxRows = range []int{85, 1} { // two passes, and eight
		got := Must(testLoss.Accumulate(t.Context(), m, reference, batch))(t)
		if gap := Gap(wantGradient, Gradient(t, m)); gap == 0 || gap > 1e-5 || math.Abs(got.Loss-want.Loss) > 1e-6 {
			t.Errorf("in passes of %d rows, the gradient differs by %g, and the loss is %g for %g", m.MaxRows, gap, got.Loss, want.Loss)
		}
	}
}

func TestMaskedRolloutsCountForNothing(t *testing.T) {
	m, reference := smallModel(t, 0), smallModel(t, 1)
	batch, masked := unevenBatch(t, m, 0), Trajectory{Replies: []record.Sampled{{Tokens: []int32{1, 2, 3}, From: 3}}}
	want, wantGradient := Must(testLoss.Accumulate(t.Context(), m, reference, batch))(t), Gradient(t, m)
	if got := Must(testLoss.Accumulate(t.Context(), m, reference, append(batch, masked)))(t); got != want || !slices.Equal(wantGradient, Gradient(t, m)) {
		t.Errorf("%+v, and with a masked rollout %+v", want, got)
	}
	got := Must(testLoss.Accumulate(t.Context(), m, reference, []Trajectory{masked}))(t)
	if got != (Measure{}) || slices.ContainsFunc(Gradient(t, m), func(g float32) bool { return g != 0 }) {
		t.Errorf("nothing but masked tokens gives %+v, or a gradient", got)
	}
}

func TestOverlappingChannelsAreRefused(t *testing.T) {
	m := smallModel(t, 0)
	batch := unevenBatch(t, m, 0)
	batch[2].Credit.TaskWeight[1] = 1
	if _, err := testLoss.Accumulate(t.Context(), m, m, batch); err == nil || !strings.Contains(err.Error(), "rollout 3: token 1 is in both") {
		t.Error(err)
	}
}

func TestHugeLogRatiosStayFinite(t *testing.T) {
	m := smallModel(t, 0)
	for _, logRatio := range []float64{-200, -19, 19, 200} {
		got := Must(testLoss.Accumulate(t.Context(), m, m, unevenBatch(t, m, float32(logRatio))))(t)
		if kl, slope := divergence(logRatio); kl != maxKL || slope != 0 || !finite(got.Loss) || slices.ContainsFunc(Gradient(t, m), func(g float32) bool { return !finite(float64(g)) }) {
			t.Errorf("at %g: a loss of %g, a KL of %g with a slope of %g, or a gradient that is not finite", logRatio, got.Loss, kl, slope)
		}
	}
}

func weights(t *testing.T, m *model.Model) (all []float32) {
	for _, p := range m.Trained() {
		all = append(all, Values(t, m.Device, p.Value)...)
	}
	return all
}

// A poisoned objective's gradient is NaN.
type poisoned struct{ *model.Model }

func (p poisoned) Gradient(ctx context.Context, _ store.Progress) (record.Step, []record.Trial, error) {
	sequences := []model.Sequence{{Tokens: []int32{1, 2}, Targets: []int{1}}}
	return record.Step{Loss: math.NaN()}, nil, p.Accumulate(ctx, sequences, 1, func(int, int, float32) float64 { return math.NaN() })
}

func TestAGradientThatIsNotFiniteNeverReachesTheWeights(t *testing.T) {
	m := smallModel(t, 0)
	folder := Must(store.BeginTraining(t.TempDir(), &record.Run{}))(t)
	defer folder.Close()
	before, skipped := weights(t, m), 0
	err := Loop{
		Objective: poisoned{m}, Optimiser: NewOptimiser(m, Optimisation{Rate: 1, Decay: 0.1}), Folder: folder, Steps: 10, CheckpointEvery: 10,
		Report: func(step record.Step) { skipped += strings.Count(step.Skipped, "not finite") },
	}.Run(t.Context())
	if err == nil || skipped != maxDiverged || !slices.Equal(before, weights(t, m)) {
		t.Errorf("%v after %d skipped steps, or the weights changed", err, skipped)
	}
}

func TestSmallUpdatesOfABFloat16ModelAreKept(t *testing.T) {
	device := kernels.Reference{}
	dir := Save(t, Random(t, device, Files(t, nil), model.Options{}), safetensors.BF16)
	m := loadFolder(t, device, dir, model.Options{Train: true})
	before, o := weights(t, m), NewOptimiser(m, Optimisation{Rate: 1e-6})
	for step := range 100 {
		for _, p := range m.Trained() {
			device.Write(p.Grad, 0, slices.Repeat([]float32{1e-3}, p.Grad.Rows*p.Grad.Cols))
		}
		Must(o.Update(o.Rate, step+1))(t)
	}
	// Under a constant gradient, each of Adam's steps is the rate. Float32 itself rounds one by up to 6% at a weight of 1.
	for i, after := range weights(t, loadFolder(t, device, Save(t, m, safetensors.F32), model.Options{})) {
		if moved := float64(before[i] - after); math.Abs(moved-1e-4) > 0.06e-4 {
			t.Fatalf("a weight of %g moved by %g", before[i], moved)
		}
	}
}

func TestMuonsUpdateIsNearlyOrthogonal(t *testing.T) {
	m := smallModel(t, 0)
	p := m.Trained()[slices.IndexFunc(m.Trained(), (*model.Param).IsProjection)]
	rows, cols := p.Value.Rows, p.Value.Cols
	gradient := make([]float32, rows*cols)
	for i := range cols {
		gradient[i*cols+i] = float32(1 + i) // its singular values
	}
	m.Device.Write(p.Grad, 0, gradient)
	m.Device.Zero(p.Value)
	Must(NewOptimiser(m, Optimisation{Muon: true}).Update(1/muonSize/math.Sqrt(float64(rows)), 1))(t)
	for i, value := range Values(t, m.Device, p.Value) {
		if diagonal := gradient[i] != 0; diagonal && (value > -0.6 || value < -1.3) || !diagonal && value != 0 {
			t.Fatalf("value %d became %g", i, value)
		}
	}
}

func loadFolder(t *testing.T, device kernels.Device, dir string, options model.Options) *model.Model {
	return Must(Must(model.Open(model.Folder{FS: os.DirFS(dir), ID: dir}, nil))(t).Load(device, options))(t)
}
