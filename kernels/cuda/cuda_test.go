//go:build cuda

package cuda_test

import (
	"slices"
	"strings"
	"testing"

	"skillslate/kernels"
	"skillslate/kernels/contract"
	"skillslate/kernels/cuda"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/ptx"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a device that must have no tensor left when the test ends. The stand-in then checks the driver's objects.
func open(t *testing.T, options cuda.Options) *cuda.Device {
	d, err := cuda.New(options)
	check(t, err)
	t.Cleanup(func() {
		if used := d.Usage().Used; used != 0 {
			t.Errorf("%d bytes were not freed", used)
		}
		check(t, d.Close())
	})
	return d
}

func TestKernelsAgreeWithTheReference(t *testing.T) {
	d := open(t, cuda.Options{Exact: true, Unchecked: true})
	for _, size := range []contract.Size{contract.Tiny, contract.Large} { // the self-checks try the odd ones
		check(t, contract.Compare(d, kernels.Reference{}, size, contract.Tolerance))
	}
}

func TestTheSelfCheckRunsEveryKernel(t *testing.T) {
	t.Setenv("STAND_IN_PROCESSORS", "132")
	d := open(t, cuda.Options{})
	runsAll(t, d, ptx.Hopper, func() error { return contract.CompareCommon(d, kernels.Reference{}, contract.Odd, contract.Tolerance) })
	runsAll(t, d, ptx.Hybrid, d.Traits().Hybrid)
}

func runsAll(t *testing.T, d *cuda.Device, module ptx.Module, selfCheck func() error) {
	timings, err := d.Profile(func() { check(t, selfCheck()) })
	check(t, err)
	text, err := module.Text()
	check(t, err)
	for _, entry := range strings.Split(text, ".entry ")[1:] {
		name, _, _ := strings.Cut(entry, "(")
		if !slices.ContainsFunc(timings, func(timing driver.Timing) bool { return timing.Name == name }) {
			t.Errorf("%s did not run", name)
		}
	}
}

func TestALackOfMemoryIsReportedAndLosesNothing(t *testing.T) {
	d := open(t, cuda.Options{Unchecked: true})
	kept, huge := d.New(kernels.Shape{Rows: 1, Cols: 2}), d.New(kernels.Shape{Rows: 1 << 20, Cols: 1 << 20})
	defer d.Free(kept)
	d.Write(kept, 0, []float32{1, 2})
	got := make([]float32, 2)
	for range 2 { // each use of it is reported
		d.Zero(huge)
		if err := d.Read(got, kept, 0); err == nil || !strings.Contains(err.Error(), "run out of memory") {
			t.Errorf("got %v", err)
		}
	}
	d.Free(huge)
	if err := d.Read(got, kept, 0); err != nil || !slices.Equal(got, []float32{1, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTransfersLargerThanTheStagingArea(t *testing.T) {
	d, want := open(t, cuda.Options{Unchecked: true}), make([]float32, 3*3_000_001)
	for i := range want {
		want[i] = float32(i)
	}
	tensor, got := d.New(kernels.Shape{Rows: 3, Cols: len(want) / 3}), make([]float32, len(want))
	defer d.Free(tensor)
	d.Write(tensor, 0, want)
	if check(t, d.Read(got, tensor, 0)); !slices.Equal(got, want) {
		t.Error("what was read is not what was written")
	}
}
