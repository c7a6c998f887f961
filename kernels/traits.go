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
}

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
