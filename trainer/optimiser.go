package trainer

import (
	"io"
	"math"
	"os"

	"skillslate/kernels"
	"skillslate/results/store"
	"skillslate/trainer/model"
	"skillslate/trainer/safetensors"
)

// Optimisation is how gradients become updates.
type Optimisation struct {
	Rate  float64
	Decay float64 // of matrices; biases and norms have none
	// Cosine warms the rate up over the first 3% of the steps, and then takes it down a half cosine. Otherwise it is constant.
	Cosine bool
	// Muon orthogonalises the updates of the layers' matrices, which learns faster from scratch. The rest stay with AdamW.
	Muon bool
}

// The paper's.
const (
	beta1, beta2 = 0.9, 0.98
	epsilon      = 1e-8
	maxNorm      = 1.0
	warmUp       = 0.03
)

const momentsFile = "optimiser.safetensors"

// rate is that of a step, counted from 1.
func (o Optimisation) rate(step, steps int) float64 {
	if !o.Cosine {
		return o.Rate
	}
	warm := int(math.Ceil(warmUp * float64(steps)))
	if step <= warm {
		return o.Rate * float64(step) / float64(warm)
	}
	return o.Rate * (1 + math.Cos(math.Pi*float64(step-warm)/float64(steps-warm+1))) / 2
}

// An Optimiser updates a model's trained parameters.
type Optimiser struct {
	Optimisation
	model   *model.Model
	params  []*model.Param
	moments []*model.Param // two for each
}

// NewOptimiser returns one that has made no update.
func NewOptimiser(m *model.Model, how Optimisation) *Optimiser {
	o := &Optimiser{Optimisation: how, model: m, params: m.Trained()}
	for _, p := range o.params {
		for _, moment := range []string{".mean", ".variance"} {
			value := m.Device.New(p.Value.Shape)
			m.Device.Zero(value)
			o.moments = append(o.moments, &model.Param{Name: p.Name + moment, Value: value})
		}
	}
	return o
}

// Update makes the count'th update from the gradients, and clears them. If their norm is not finite, it changes nothing else.
func (o *Optimiser) Update(rate float64, count int) (norm float64, err error) {
	device := o.model.Device
	var gradients []kernels.Tensor
	for _, p := range o.params {
		gradients = append(gradients, p.Grad)
	}
	squares, err := device.SumSquares(gradients)
	if norm = math.Sqrt(squares); err != nil || !finite(norm) {
		for _, gradient := range gradients {
			device.Zero(gradient)
		}
		return norm, err
	}
	u := kernels.Update{Rate: float32(rate), Beta1: beta1, Beta2: beta2, Epsilon: epsilon, GradientScale: float32(min(1, maxNorm/(norm+1e-6))), Count: count}
	for i, p := range o.params {
		if u.Decay = 0; p.IsMatrix() {
			u.Decay = float32(o.Decay)
		}
		if !o.Muon || !p.IsProjection() {
			device.AdamW(p.Value, p.Grad, o.moments[2*i].Value, o.moments[2*i+1].Value, u)
		} else if err := muon(device, p, o.moments[2*i].Value, u); err != nil {
			return norm, err
		}
	}
	return norm, nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// save writes a model folder that also has the moments.
func (o *Optimiser) save(create store.Create) error {
	if err := o.model.Save(safetensors.F32, create); err != nil {
		return err
	}
	return create(momentsFile, func(w io.Writer) error { return o.model.WriteTensors(w, safetensors.F32, o.moments) })
}

func (o *Optimiser) restore(dir string) error {
	folder := model.Folder{FS: os.DirFS(dir), ID: dir}
	if err := o.model.Restore(folder, o.model.WeightsFile(), o.params); err != nil {
		return err
	}
	return o.model.Restore(folder, momentsFile, o.moments)
}
