package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"skillslate/kernels"
)

// Rope is the settings of the rotary position embedding.
type Rope struct {
	Theta           float64 `json:"rope_theta"`
	Kind            string  `json:"rope_type"`
	OldKind         string  `json:"type,omitempty"`
	Share           float64 `json:"partial_rotary_factor,omitempty"`
	Factor          float64 `json:"factor,omitempty"`
	LowFactor       float64 `json:"low_freq_factor,omitempty"`
	HighFactor      float64 `json:"high_freq_factor,omitempty"`
	OriginalContext float64 `json:"original_max_position_embeddings,omitempty"`
}

func (r Rope) kind() string { return cmp.Or(r.Kind, r.OldKind, "default") }

func (r Rope) check() error {
	switch kind := r.kind(); {
	case !slices.Contains([]string{"default", "linear", "llama3"}, kind):
		return fmt.Errorf("RoPE of type %q is not supported; default, linear and llama3 are", kind)
	case r.Theta <= 0, kind != "default" && r.Factor <= 0, kind == "llama3" && (r.HighFactor <= r.LowFactor || r.OriginalContext <= 0):
		return errors.New("a setting of RoPE is missing or out of range")
	}
	return nil
}

// rotated is how many of a head's values turn.
func (c Config) rotated() int { return int(float64(c.HeadSize) * cmp.Or(c.Rope.Share, 1)) }

func (c Config) checkRope() error {
	if !c.isHybrid() && cmp.Or(c.Rope.Share, 1) != 1 {
		return errors.New("a partial_rotary_factor is not supported")
	} else if n := c.rotated(); n < 2 || n > c.HeadSize || n%2 != 0 {
		return errors.New("partial_rotary_factor must give an even part of head_dim")
	}
	return c.Rope.check()
}

// Frequency is the angle per position of a head's i'th pair of values. It rounds where transformers does.
func (r Rope) Frequency(i, headSize int) float32 {
	plain := float64(1 / float32(math.Pow(r.Theta, float64(float32(2*i)/float32(headSize)))))
	switch r.kind() {
	case "linear":
		return float32(plain / r.Factor)
	case "llama3":
		turns := r.OriginalContext * plain / (2 * math.Pi)
		kept := min(max((turns-r.LowFactor)/(r.HighFactor-r.LowFactor), 0), 1)
		return float32(plain * (kept + (1-kept)/r.Factor))
	}
	return float32(plain)
}

// Recover drops the tables of constants, which a pass that failed may have left unwritten.
func (m *Model) Recover() {
	m.Device.Free(m.angles)
	m.angles = kernels.Tensor{}
	for _, ones := range m.ones {
		m.Device.Free(ones)
	}
	clear(m.ones)
}

// anglesAt returns the rotations of these positions, from a table that grows as far as it is needed.
func (m *Model) anglesAt(a *arena, positions []int32) kernels.Tensor {
	if needed := int(slices.Max(positions)) + 1; needed > m.angles.Rows {
		rows, size, half := max(2*needed, 512), m.rotated(), m.rotated()/2
		table := make([]float32, rows*size)
		for i := range half {
			frequency := m.Rope.Frequency(i, size)
			for position := range rows {
				sin, cos := math.Sincos(float64(float32(position) * frequency))
				table[position*size+i], table[position*size+half+i] = float32(cos), float32(sin)
			}
		}
		m.Device.Free(m.angles)
		m.angles = m.Device.New(kernels.Shape{Rows: rows, Cols: size})
		m.Device.Write(m.angles, 0, table)
	}
	return a.gather(m.angles, a.index(positions))
}
