package model

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"skillslate/kernels"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/textfile"
)

// Options say what a model is loaded for. The zero Options are for sampling and scoring.
type Options struct {
	Train     bool    // the trained parameters are Float32, whatever their files have, and get gradients
	Reference bool    // leave room for [Model.Frozen]
	Rank      int     // of a new LoRA adapter for a whole model, if not zero
	Alpha     float64 // of that adapter
	MaxTape   int64   // see [Model.MaxTape]; 0 leaves it to the device's memory
	Random    bool    // the weights are new, and no file is read for them
	Seed      uint64  // of new weights
}

// Load puts the model on a device. Missing or misshapen tensors, and a lack of memory, are found before any is read.
func (s *Source) Load(device kernels.Device, o Options) (*Model, error) {
	l := loader{Options: o, sums: sha256.New(), baseSums: sha256.New(), random: rand.New(rand.NewPCG(o.Seed, 0))}
	defer l.close()
	if err := l.open(s); err != nil {
		return nil, err
	}
	m := s.layout(device, o)
	if err := l.find(m); err != nil {
		return nil, err
	}
	if err := m.budget(o); err != nil {
		return nil, err
	}
	if ready := m.traits.Hybrid; ready != nil && (m.isHybrid() || m.HeadSize > kernels.NarrowHead) {
		if err := ready(); err != nil {
			return nil, err
		}
	}
	for _, p := range m.params {
		if err := l.fill(m, p); err != nil {
			return nil, err
		}
	}
	for _, name := range append([]string{ConfigFile, adapterConfigFile}, companions...) {
		data, _ := textfile.Read(s, name) // whoever needs the file says if it is missing
		l.sums.Write(data)
	}
	m.Digest, m.baseDigest = hex.EncodeToString(l.sums.Sum(nil)[:8]), hex.EncodeToString(l.baseSums.Sum(nil)[:8])
	if trainedOn, err := textfile.Read(s.own.FS, baseDigestFile); err == nil && s.adapter != nil && strings.TrimSpace(string(trainedOn)) != m.baseDigest {
		return nil, s.own.fault(baseDigestFile, fmt.Errorf("%s no longer has the weights that the adapter was trained on; delete this file to use it all the same", s.base.ID))
	}
	return m, m.settle()
}

// settle has a device make its rounded copies of the weights, so that the memory which is then free is free to take.
func (m *Model) settle() (err error) {
	if m.roundedBytes() > 0 {
		_, err = m.LogProbs(context.Background(), []Sequence{{Tokens: []int32{0, 0}, Targets: []int{1}}}, 1)
	}
	return err
}

func (s *Source) layout(device kernels.Device, o Options) *Model {
	adapter := s.adapter
	if adapter == nil && o.Rank > 0 {
		adapter = newAdapter(s, o.Rank, o.Alpha)
	}
	return assemble(s, adapter, device, func(p *Param) *Param { return p })
}

// Fits says from the configuration alone if the model cannot fit on the device, so that its weights need not be fetched to find that out.
func (s *Source) Fits(device kernels.Device, o Options) error {
	m := s.layout(device, o)
	for _, p := range m.params {
		p.stored = safetensors.BF16
	}
	return m.budget(o)
}

type loader struct {
	Options
	base, adapter  *archive // nil where the weights are new
	sums, baseSums hash.Hash
	random         *rand.Rand
}

func (l *loader) open(s *Source) (err error) {
	if !l.Random {
		l.base, err = openWeights(s.base)
	}
	if err == nil && s.adapter != nil {
		if l.adapter, err = openArchive(s.own, adapterWeightsFile, adapterWeightsFile); err == nil {
			s.adapter.has = l.adapter.has
		}
	}
	return err
}

func (l *loader) close() {
	for _, a := range []*archive{l.base, l.adapter} {
		if a != nil {
			a.close()
		}
	}
}

func (l *loader) archiveOf(p *Param) *archive {
	if p.adapter {
		return l.adapter
	}
	return l.base
}

func (l *loader) find(m *Model) (err error) {
	for _, p := range m.params {
		if a := l.archiveOf(p); a != nil {
			if p.stored, err = a.find(p); err != nil {
				return err
			}
		}
	}
	if l.adapter == nil {
		return nil
	}
	unused := maps.Clone(l.adapter.shards)
	for _, p := range m.params {
		delete(unused, p.Name)
	}
	if len(unused) > 0 {
		return l.adapter.folder.fault(adapterWeightsFile, fmt.Errorf("%s is not part of LoRA on a projection of the text decoder's layers, and only that is supported",
			slices.Min(slices.Collect(maps.Keys(unused)))))
	}
	return nil
}

// A new matrix of over mostDrawn values repeats its first piece, shifted, since drawing billions would take minutes.
const mostDrawn = 1 << 20

func (l *loader) fill(m *Model, p *Param) error {
	if l.Train && m.trains(p) {
		p.Value, p.Grad = m.Device.New(p.Value.Shape), m.Device.New(p.Value.Shape)
		m.Device.Zero(p.Grad)
	} else {
		p.Value = m.Device.New(m.frozenShape(p))
	}
	if a := l.archiveOf(p); a != nil && p.adapter {
		return a.upload(m.Device, p, l.sums)
	} else if a != nil {
		return a.upload(m.Device, p, io.MultiWriter(l.sums, l.baseSums))
	}
	draw, piece := l.start(m, p), []float32(nil)
	for first, room := range pieces(p.Value.Shape) {
		if first > 0 && !p.adapter && p.Value.Rows*p.Value.Cols > mostDrawn {
			piece = append(piece[1:len(room)], float32(draw()))
		} else {
			piece = room
			for i := range piece {
				piece[i] = float32(draw())
			}
		}
		m.Device.Write(p.Value, first, piece)
	}
	return nil
}

// start returns what draws a new parameter's values. An adapter starts as PEFT's does, changing nothing.
// A matrix keeps the size of its input, and less of it where it adds to the residual stream.
func (l *loader) start(m *Model, p *Param) func() float64 {
	scale := 1 / math.Sqrt(float64(p.Value.Cols))
	switch {
	case strings.HasSuffix(p.Name, ".bias"), strings.Contains(p.Name, ".lora_B."), p.centred:
		return func() float64 { return 0 }
	case strings.HasSuffix(p.Name, ".A_log"): // from heads that keep hundreds of tokens to those that keep one
		return func() float64 { return -6 * l.random.Float64() }
	case len(p.dimensions()) == 1:
		return func() float64 { return 1 }
	case p.adapter:
		return func() float64 { return (2*l.random.Float64() - 1) * scale }
	case strings.Contains(p.Name, ".o_proj."), strings.Contains(p.Name, ".out_proj."), strings.Contains(p.Name, ".down_proj."):
		scale /= 4 * math.Sqrt(float64(2*m.Layers))
	}
	return func() float64 { return l.random.NormFloat64() * scale }
}
