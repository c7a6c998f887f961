// Package model is the Llama, Qwen2, Qwen3 and Qwen3.5 decoder: its files, and its forward and backward pass on any device.
package model

import (
	"strings"

	"skillslate/kernels"
	"skillslate/trainer/safetensors"
)

// A Param is a tensor of a model, under its name in Hugging Face's files.
type Param struct {
	Name  string
	Value kernels.Tensor
	Grad  kernels.Tensor // only while it is trained

	stored  safetensors.Type // in the file that it came from
	adapter bool
	centred bool // a norm's weight, which is stored less 1
}

// IsMatrix is false for biases, and the weights of norms and convolutions.
func (p *Param) IsMatrix() bool { return p.Value.Use == kernels.Weight }

// IsProjection is true for the matrices of the layers, as against the embedding and the head.
func (p *Param) IsProjection() bool { return p.IsMatrix() && strings.Contains(p.Name, "model.layers.") }

func (p *Param) dimensions() []int {
	if p.IsMatrix() {
		return []int{p.Value.Rows, p.Value.Cols}
	} else if p.Value.Rows > 1 {
		return []int{p.Value.Rows, 1, p.Value.Cols} // a convolution's
	}
	return []int{p.Value.Cols}
}

// A Model serves one goroutine at a time, as its device does.
type Model struct {
	Config
	Device kernels.Device
	// Digest tells the weights and files that it was loaded from apart from any others.
	Digest string
	// MaxRows bounds the tokens of one pass, but for sequences that are near that long themselves. It changes results only by rounding.
	MaxRows int
	// MaxTape bounds the bytes of activations that are kept for a backward pass. Layers past it are computed again.
	MaxTape int64

	traits                kernels.Traits
	longest               int
	original              *Model // of a frozen copy, whose passes are cut as its are
	baseDigest            string
	source                *Source
	adapter               *adapter
	params                []*Param
	embedding, head, norm *Param
	layers                []layer
	angles                kernels.Tensor
	ones                  map[int]kernels.Tensor // rows of them, by length
}

// trains reports whether training changes a parameter: the adapter's if there is one, and otherwise all.
func (m *Model) trains(p *Param) bool { return p.adapter == (m.adapter != nil) }

// Trained lists the parameters that training changes, and that [Model.Save] writes.
func (m *Model) Trained() (params []*Param) {
	for _, p := range m.params {
		if m.trains(p) {
			params = append(params, p)
		}
	}
	return params
}

// Frozen returns the model as it was loaded, for a reference. It must be called before any update.
func (m *Model) Frozen() (*Model, error) {
	own, adapter := map[string]*Param{}, m.source.adapter // a new adapter changes nothing yet, so it is left out
	for _, p := range m.params {
		own[p.Name] = p
	}
	var err error
	frozen := assemble(m.source, adapter, m.Device, func(p *Param) *Param {
		from := own[p.Name]
		if !m.trains(from) || err != nil {
			return from
		}
		p.stored = from.stored
		p.Value = m.Device.New(m.frozenShape(p))
		first := 0
		err = m.download(from.Value, func(values []float32) error {
			m.Device.Write(p.Value, first, values)
			first += len(values) / p.Value.Cols
			return nil
		})
		return p
	})
	frozen.original, frozen.longest = m, m.longest
	return frozen, err
}

// frozenShape keeps a matrix in bfloat16 if it came so or products would round it, which halves what decoding must read.
func (m *Model) frozenShape(p *Param) kernels.Shape {
	shape := p.Value.Shape
	if p.IsMatrix() && (p.stored == safetensors.BF16 || m.traits.Operands == kernels.BFloat16) {
		shape.Type = kernels.BFloat16
	}
	return shape
}
