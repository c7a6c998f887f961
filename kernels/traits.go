package kernels

import "fmt"

// Traits are how a device differs from others, as far as a model must know. The zero Traits are a processor's.
type Traits struct {
	// Operands is the type that products round both their operands to, and that attention's tensors must have.
	// A model keeps its activations in it, but for the residual stream and the logits.
	Operands Type
	// Dedicated memory is there to be filled, and it takes large passes to keep such a device busy.
	Dedicated bool
	// MaxWidth bounds a row of Norm, and MaxHead a head, which must be a multiple of HeadStep. 0 is no limit.
	MaxWidth, MaxHead, HeadStep int
	// MaxDeltaHead likewise bounds the keys and values of Recur, and MaxTaps the taps of Convolve.
	MaxDeltaHead, MaxTaps int
	// Hybrid, if it is set, readies and checks the kernels that only [Recurrent] and heads of over NarrowHead need.
	Hybrid func() error
}

// NarrowHead is the largest head that needs no [Traits.Hybrid].
const NarrowHead = 128

// Check refuses a model that the device cannot run.
func (t Traits) Check(width, headSize int) error {
	if t.MaxWidth > 0 && width > t.MaxWidth {
		return fmt.Errorf("hidden_size is %d, and can be at most %d", width, t.MaxWidth)
	}
	if t.MaxHead > 0 && (headSize > t.MaxHead || headSize%t.HeadStep != 0) {
		return fmt.Errorf("head_dim is %d, and must be a multiple of %d up to %d", headSize, t.HeadStep, t.MaxHead)
	}
	return nil
}

// CheckDelta refuses recurrent layers that the device cannot run.
func (t Traits) CheckDelta(h DeltaHeads, taps int) error {
	if t.MaxTaps > 0 && taps > t.MaxTaps {
		return fmt.Errorf("linear_conv_kernel_dim is %d, and can be at most %d", taps, t.MaxTaps)
	}
	if t.MaxDeltaHead > 0 && (max(h.KeySize, h.ValueSize) > t.MaxDeltaHead || h.KeySize%t.HeadStep != 0 || h.ValueSize%t.HeadStep != 0) {
		return fmt.Errorf("linear_key_head_dim and linear_value_head_dim are %d and %d, and must be multiples of %d up to %d",
			h.KeySize, h.ValueSize, t.HeadStep, t.MaxDeltaHead)
	}
	return nil
}
