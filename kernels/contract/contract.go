// Package contract holds a [kernels.Device] to the reference, or to another device, on every operation.
package contract

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"skillslate/kernels"
)

// A Size chooses the shapes to try.
type Size int

// The sizes.
const (
	Tiny  Size = iota // one small case of each kernel
	Odd               // shapes that are no multiple of anything, each use and each type
	Large             // enough for several blocks in each direction; the reference takes about a second
)

// Tolerance is the error that float32 arithmetic explains, as a share of a result's largest value.
const Tolerance = 2e-5

// roundedTolerance is that of a result in BFloat16, which may have been rounded a few times on the way.
const roundedTolerance = 1.0 / 128

// Check holds a device to the reference on all but large shapes. Its error names the kernel.
func Check(device kernels.Device) error {
	for _, size := range []Size{Tiny, Odd} {
		if err := Compare(device, kernels.Reference{}, size, Tolerance); err != nil {
			return err
		}
	}
	return nil
}

// Compare gives two devices the same inputs, and returns the first difference that is over the tolerance.
// Products' operands are exact in the type that the device rounds them to, so only a rounded result needs more tolerance.
func Compare(device, standard kernels.Device, size Size, tolerance float64) error {
	return cmp.Or(CompareCommon(device, standard, size, tolerance), CompareHybrid(device, standard, size, tolerance))
}

// CompareCommon is the part of Compare that all models need.
func CompareCommon(device, standard kernels.Device, size Size, tolerance float64) error {
	cases := slices.Concat(storageCases(size), productCases(size), rowCases(size), attentionCases(trees[size], device.Traits()), tokenCases(size))
	return compare(cases, device, standard, size, tolerance)
}

// CompareHybrid is the rest, which [kernels.Traits.Hybrid] readies.
func CompareHybrid(device, standard kernels.Device, size Size, tolerance float64) error {
	cases := slices.Concat(attentionCases(wideTrees[size], device.Traits()), recurrentCases(size, device.Traits()))
	return compare(cases, device, standard, size, tolerance)
}

func compare(cases []testCase, device, standard kernels.Device, size Size, tolerance float64) error {
	traits := device.Traits()
	for _, c := range cases {
		got, err := c.on(device, size, traits.Operands)
		if err != nil {
			return fmt.Errorf("%s on %s: %w", c.name, device, err)
		}
		want, err := c.on(standard, size, traits.Operands)
		if err != nil {
			return fmt.Errorf("%s on %s: %w", c.name, standard, err)
		}
		for i, w := range want {
			if at := mismatch(got[i].values, w.values, max(tolerance, w.tolerance)); at >= 0 {
				return fmt.Errorf("%s, %s: value %d is %v on %s and %v on %s", w.kernel, c.name, at, got[i].values[at], device, w.values[at], standard)
			}
		}
	}
	return nil
}

// mismatch returns the place of the first difference, or -1.
func mismatch(got, want []float32, tolerance float64) int {
	largest := 1.0 // inputs are about this size, and so are the terms of a result that cancels
	for _, value := range want {
		if size := math.Abs(float64(value)); size > largest && !math.IsInf(size, 0) {
			largest = size
		}
	}
	for i := range want {
		g, w := float64(got[i]), float64(want[i])
		if agree := g == w || math.IsNaN(g) && math.IsNaN(w) || math.Abs(g-w) <= tolerance*largest; !agree {
			return i
		}
	}
	return -1
}

type testCase struct {
	name string
	run  func(*trial)
}

type output struct {
	kernel    string
	values    []float32
	tolerance float64
}

// A trial is one case on one device.
type trial struct {
	kernels.Device
	operands kernels.Type
	random   *rand.Rand
	tensors  []kernels.Tensor
	outputs  []output
	err      error
}

var nan = float32(math.NaN())

func (c testCase) on(device kernels.Device, size Size, operands kernels.Type) ([]output, error) {
	t := &trial{Device: device, operands: operands, random: rand.New(rand.NewPCG(1, 2))}
	if size != Tiny { // a device that uses this memory again must keep its NaN out of results
		litter := device.New(kernels.Shape{Rows: 16, Cols: 2048})
		device.Write(litter, 0, slices.Repeat([]float32{nan}, litter.Rows*litter.Cols))
		device.Free(litter)
	}
	c.run(t)
	for _, tensor := range t.tensors {
		device.Free(tensor)
	}
	return t.outputs, t.err
}

// own has a tensor freed when the trial ends.
func (t *trial) own(tensor kernels.Tensor) kernels.Tensor {
	t.tensors = append(t.tensors, tensor)
	return tensor
}

// numbers are uniform within a bound.
func (t *trial) numbers(n int, bound float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(int32(t.random.Uint32())) / (1 << 31) * bound
	}
	return values
}

func (t *trial) holding(s kernels.Shape, values []float32) kernels.Tensor {
	tensor := t.own(t.New(s))
	t.Write(tensor, 0, values)
	return tensor
}

func (t *trial) filled(s kernels.Shape, bound float32) kernels.Tensor {
	return t.holding(s, t.numbers(s.Rows*s.Cols, bound))
}

// spoilt returns a tensor of NaN, for an output that must be overwritten.
func (t *trial) spoilt(s kernels.Shape) kernels.Tensor {
	return t.holding(s, slices.Repeat([]float32{nan}, s.Rows*s.Cols))
}

// result returns a tensor for an output that is overwritten or added to.
func (t *trial) result(s kernels.Shape, add bool) kernels.Tensor {
	if add {
		return t.filled(s, 1)
	}
	return t.spoilt(s)
}

func (t *trial) note(kernel string, values []float32, err error) {
	t.outputs = append(t.outputs, output{kernel: kernel, values: values})
	if err != nil {
		t.err = cmp.Or(t.err, fmt.Errorf("%s: %w", kernel, err))
	}
}

func (t *trial) record(kernel string, tensors ...kernels.Tensor) {
	for _, tensor := range tensors {
		values := make([]float32, tensor.Rows*tensor.Cols)
		if t.note(kernel, values, t.Read(values, tensor, 0)); tensor.Type == kernels.BFloat16 && tensor.Use != kernels.Weight {
			t.outputs[len(t.outputs)-1].tolerance = roundedTolerance
		}
	}
}

// operand gives a shape the type of a model's activations.
func (t *trial) operand(s kernels.Shape) kernels.Shape {
	s.Type = t.operands
	return s
}

func plain(rows, cols int) kernels.Shape { return kernels.Shape{Rows: rows, Cols: cols} }
