//go:build cuda

// Package cuda is the [kernels.Device] that runs on an NVIDIA GPU. docs/gpu.md has the design.
package cuda

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"skillslate/kernels"
	"skillslate/kernels/contract"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/plan"
	"skillslate/kernels/cuda/ptx"
)

// ErrAbsent is wrapped by the error of a machine that has no GPU.
var ErrAbsent = driver.ErrAbsent

// Options are for checking the backend.
type Options struct {
	// Portable runs on any card the kernels that those before and after Hopper run.
	Portable bool
	// Exact gives each tensor an allocation of its own, so that a memory checker sees its bounds. It is slow.
	Exact bool
	// Unchecked leaves out the self-checks, where another process has made them.
	Unchecked bool
}

// A Device is a stream of work on the first visible GPU. Several can be open at once.
type Device struct {
	*driver.Stream
	// SelfCheck is how long that has taken.
	SelfCheck time.Duration

	unchecked     bool
	functions     functions
	hybrid        func() *hybridFunctions // loads them, once
	checkedHybrid func() error
	shortage      error // until it is reported
}

var _ kernels.Device = (*Device)(nil)

type functions struct {
	copy, add, gate, gateBack, sumSquares, adamW, moveRows, addRows, norm, normBack, rotate, score, scoreBack, sample, merge driver.Kernel

	attention map[int]attentionKernels // by the size that heads are padded to
}

// New returns a device, once each kernel that all models need has agreed with the reference on small inputs.
// [kernels.Traits.Hybrid] does the same for the rest.
func New(options Options) (*Device, error) {
	stream, err := driver.Open()
	if err != nil {
		return nil, err
	}
	d := &Device{Stream: stream, unchecked: options.Unchecked}
	d.Exact, d.hybrid, d.checkedHybrid = options.Exact, sync.OnceValue(d.loadHybrid), sync.OnceValue(d.checkHybrid)
	module := ptx.Portable
	if d.Major == 9 && d.Minor == 0 && !options.Portable {
		module = ptx.Hopper
	}
	if err := d.load(module); err != nil {
		return nil, fmt.Errorf("the kernels do not load on %s: %w", d.Name, err)
	}
	if d.Release(d.allocate(1)); d.shortage != nil {
		return nil, d.shortage
	}
	if err := d.selfCheck(contract.CompareCommon); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Device) selfCheck(compare func(device, standard kernels.Device, size contract.Size, tolerance float64) error) error {
	if d.unchecked {
		return nil
	}
	start := time.Now()
	if err := compare(d, kernels.Reference{}, contract.Odd, contract.Tolerance); err != nil {
		return fmt.Errorf("the GPU's kernels fail their self-check; use --device cpu, and report this: %w", err)
	}
	d.SelfCheck += time.Since(start)
	return nil
}

func (d *Device) load(module ptx.Module) error {
	d.Load(module)
	find := func(name string) driver.Kernel { return d.Kernel(name, 0) }
	d.functions = functions{
		copy: find("copy"), add: find("add"), gate: find("gate"), gateBack: find("gate_back"), sumSquares: find("sum_squares"), adamW: find("adamw"),
		moveRows: find("move_rows"), addRows: find("add_rows"), norm: find("rms_norm"), normBack: find("rms_norm_back"), rotate: find("rotate"),
		score: find("score"), scoreBack: find("score_back"), sample: find("sample"), merge: find("merge"),
		attention: map[int]attentionKernels{64: d.findAttention(64), 128: d.findAttention(128)},
	}
	return d.Wait()
}

func (d *Device) String() string {
	return fmt.Sprintf("cuda (%s, %.0f GiB)", d.Name, float64(d.Bytes)/(1<<30))
}

// Traits implements [kernels.Device].
func (d *Device) Traits() kernels.Traits {
	return kernels.Traits{
		Operands: kernels.BFloat16, Dedicated: true, MaxWidth: 8 * maxThreads, MaxHead: maxHead, HeadStep: 8,
		MaxDeltaHead: maxDeltaHead, MaxTaps: plan.MaxTaps, Hybrid: d.checkedHybrid,
	}
}

// finish waits for the work that has been queued, and returns any fault. A lack of memory is returned once, and spoils only
// the results that came after it.
func (d *Device) finish() error {
	err := d.Wait()
	if err != nil {
		err = fmt.Errorf("%s failed: %w", d, err)
	}
	err, d.shortage = cmp.Or(err, d.shortage), nil
	return err
}

const usualThreads, maxThreads = 256, 1024

// launch drops a command that names memory which could not be had.
func (d *Device) launch(k driver.Kernel, grid driver.Grid, arguments ...uint64) {
	if !slices.Contains(arguments, missing) {
		d.Launch(k, grid, arguments...)
	}
}

func blocks(count, threads int) driver.Grid { return driver.Grid{X: count, Y: 1, Threads: threads} }

// threads is a grid of at least so many.
func threads(count int) driver.Grid {
	return blocks(kernels.CeilDiv(count, usualThreads), usualThreads)
}

// eights is how many threads take so many values.
func eights(count int) int { return kernels.CeilDiv(count, 8) }

func float(value float32) uint64 { return uint64(math.Float32bits(value)) }

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// require panics unless an operation's tensors fit, since the kernels check no bounds.
func require(fits bool, operation string) {
	if !fits {
		panic("cuda: the shapes of " + operation + " do not fit")
	}
}

func alike(first kernels.Tensor, others ...kernels.Tensor) bool {
	return !slices.ContainsFunc(others, func(t kernels.Tensor) bool { return t.Rows != first.Rows || t.Cols != first.Cols })
}
