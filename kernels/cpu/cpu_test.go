package cpu

import (
	"math"
	"slices"
	"strings"
	"testing"

	"skillslate/kernels"
	"skillslate/kernels/contract"
	"skillslate/kernels/cpu/simd"
)

func supported() []simd.Set {
	return slices.DeleteFunc(simd.Sets(), func(set simd.Set) bool { return !set.Supported })
}

// fastest is the set that New chooses by default.
func fastest() simd.Set {
	sets := slices.DeleteFunc(supported(), func(set simd.Set) bool { return set.BFloat16 })
	return sets[len(sets)-1]
}

func open(t testing.TB, set simd.Set, cores int) *Device {
	d := newDevice(set, cores)
	t.Cleanup(d.Close)
	return d
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestContract(t *testing.T) {
	for _, set := range supported() {
		t.Run(set.Name, func(t *testing.T) { check(t, contract.Check(open(t, set, 2))) })
	}
}

func TestSetsGiveTheSameBits(t *testing.T) {
	for _, set := range supported()[1:] {
		t.Run(set.Name, func(t *testing.T) {
			check(t, contract.Compare(open(t, set, 1), open(t, supported()[0], 1), contract.Odd, tolerance(set)))
		})
	}
}

func TestLargeShapes(t *testing.T) {
	check(t, contract.Compare(open(t, fastest(), 2), kernels.Reference{}, contract.Large, contract.Tolerance))
	for _, set := range supported()[1:] {
		for _, cores := range []int{3, 16} {
			check(t, contract.Compare(open(t, set, cores), open(t, fastest(), 1), contract.Large, tolerance(set)))
		}
	}
}

func TestNew(t *testing.T) {
	d, err := New(Options{})
	check(t, err)
	defer d.Close()
	if !strings.HasSuffix(d.String(), fastest().Name+")") || d.Available() <= 0 || d.PeakFLOPS() <= 0 {
		t.Errorf("%s has %d bytes and %g FLOPS", d, d.Available(), d.PeakFLOPS())
	}
}

func TestBFloat16NeedsTheChip(t *testing.T) {
	d, err := New(Options{BFloat16: true})
	if err == nil {
		d.Close()
	}
	if has := slices.ContainsFunc(supported(), func(set simd.Set) bool { return set.BFloat16 }); has != (err == nil) {
		t.Errorf("the chip has it: %t, but the error is %v", has, err)
	}
}

func TestSelfCheckNamesABrokenKernel(t *testing.T) {
	broken := fastest()
	broken.Gate = broken.GateBack
	if err := selfCheck(broken, supported()[0]); err == nil || !strings.Contains(err.Error(), "Gate, ") {
		t.Errorf("got %v", err)
	}
}

func TestLinearBackKeepsTheSmallTermsOfALongSum(t *testing.T) {
	const depth, term = 16*longestChain + 5, 0x1p-25 // 1 + term rounds to 1
	d := open(t, fastest(), 2)
	dx, dy := d.New(kernels.Shape{Rows: 1, Cols: 1}), d.New(kernels.Shape{Rows: 1, Cols: depth})
	w := d.New(kernels.Shape{Rows: depth, Cols: 1, Use: kernels.Weight})
	d.Write(dy, 0, append([]float32{1}, slices.Repeat([]float32{term}, depth-1)...))
	d.Write(w, 0, slices.Repeat([]float32{1}, depth))
	for i, add := range []bool{false, true} {
		d.LinearBack(dx, dy, w, add)
		if got, want := values(dx)[0], float32(i+1)*(1+(depth-longestChain)*term); math.Abs(float64(got-want)) > 1e-6 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
