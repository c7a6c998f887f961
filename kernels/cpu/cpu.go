// Package cpu is the [kernels.Device] that runs on the processor. Its results have the same bits on any number of cores and,
// without [Options.BFloat16], on any instruction set. docs/kernels.md has the design.
package cpu

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"skillslate/kernels"
	"skillslate/kernels/contract"
	"skillslate/kernels/cpu/simd"
)

// Options are a device's settings.
type Options struct {
	// BFloat16 multiplies by BFloat16 weights with AVX512-BF16, which rounds the other operand to that type too.
	BFloat16 bool
}

// A Device computes on GOMAXPROCS cores.
type Device struct {
	set    simd.Set
	crew   *crew
	memory arena
}

var _ kernels.Device = (*Device)(nil)

// New returns a device with the fastest instruction set that the chip has, once that has agreed with pure Go on a tiny input.
func New(options Options) (*Device, error) {
	sets := simd.Sets()
	for _, set := range slices.Backward(sets) {
		if set.Supported && set.BFloat16 == options.BFloat16 {
			if err := selfCheck(set, sets[0]); err != nil {
				return nil, err
			}
			return newDevice(set, runtime.GOMAXPROCS(0)), nil
		}
	}
	return nil, errors.New("bfloat16 arithmetic needs AVX512-BF16, which this processor lacks")
}

func newDevice(set simd.Set, cores int) *Device { return &Device{set: set, crew: newCrew(cores)} }

func selfCheck(set, standard simd.Set) error {
	device, other := newDevice(set, 1), newDevice(standard, 1)
	defer device.Close()
	defer other.Close()
	if err := contract.Compare(device, other, contract.Tiny, tolerance(set)); err != nil {
		return fmt.Errorf("the %s kernels fail their self-check on this processor: %w", set.Name, err)
	}
	return nil
}

// tolerance is how far a set's results may be from those of pure Go.
func tolerance(set simd.Set) float64 {
	if set.BFloat16 {
		return contract.Tolerance
	}
	return 0
}

// Close stops the device's goroutines and frees all its tensors.
func (d *Device) Close() {
	d.crew.stop()
	d.memory.close()
}

func (d *Device) String() string {
	if d.crew.size() == 1 {
		return fmt.Sprintf("cpu (1 core, %s)", d.set.Name)
	}
	return fmt.Sprintf("cpu (%d cores, %s)", d.crew.size(), d.set.Name)
}

// Traits implements [kernels.Device].
func (*Device) Traits() kernels.Traits { return kernels.Traits{} }

// PeakFLOPS measures float32 multiply-adds in registers on all cores, as two operations each. It is the best of several
// tries, and takes about a fifth of a second.
func (d *Device) PeakFLOPS() (peak float64) {
	const multiplyAdds = 3 << 17
	calls := 512 * d.crew.size()
	for begun := time.Now(); time.Since(begun) < 200*time.Millisecond; {
		start := time.Now()
		d.crew.each(calls, minShare, func(*scratch, int) { d.set.Spin(multiplyAdds) })
		peak = max(peak, 2*multiplyAdds*float64(calls)/max(time.Since(start), time.Millisecond).Seconds())
	}
	return peak
}

// require panics unless an operation's tensors fit, since the kernels check no bounds.
func require(fits bool, operation string) {
	if !fits {
		panic("cpu: the shapes of " + operation + " do not fit")
	}
}

func roundUp(a, b int) int { return kernels.CeilDiv(a, b) * b }
