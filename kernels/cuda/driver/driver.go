//go:build cuda

// Package driver is one stream of work on an NVIDIA GPU: kernels, cuBLAS products, and the memory that they use.
package driver

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"gorgonia.org/cu"
)

const workspaceBytes = 32 << 20 // what NVIDIA advises for cuBLAS on Hopper

// A Card describes a GPU.
type Card struct {
	Name                     string
	Major, Minor, Processors int
	Bytes                    int64
}

// A Stream runs its commands in order, some time after it is given them. It serves one goroutine at a time.
// After a fault it does nothing more, and [Stream.Wait] returns that.
type Stream struct {
	Card
	// Exact gives each block an allocation of its own. It may be set before the first.
	Exact bool

	device    cu.Device
	context   cu.CUContext
	stream    cu.Stream
	modules   []cu.Module
	blas      uintptr
	workspace cu.DevicePtr
	memory    memory
	kernels   []kernel
	queue     queue
	profile   *profile
	fault     error
}

// calls keeps one stream's allocations from spoiling a graph that another is capturing.
var calls sync.Mutex

// Open starts a stream on the first visible GPU.
func Open() (*Stream, error) {
	if err := load(); err != nil {
		return nil, err
	}
	s := &Stream{}
	if err := s.identify(); err != nil {
		return nil, fmt.Errorf("the GPU cannot be queried: %w", err)
	}
	if s.Major < 8 {
		return nil, fmt.Errorf("%s has compute capability %d.%d, and bfloat16 needs 8.0; use an A100, an RTX 30 or a later card, or --device cpu", s.Name, s.Major, s.Minor)
	}
	if s.context, s.fault = s.device.RetainPrimaryCtx(); s.call(s.start) != nil {
		return nil, fmt.Errorf("%s cannot be used: %w; see with nvidia-smi if another program has it or its memory", s.Name, s.fault)
	}
	return s, nil
}

func (s *Stream) identify() (err error) {
	if s.device, err = cu.GetDevice(0); err != nil {
		return err
	}
	values, err := s.device.Attributes(cu.ComputeCapabilityMajor, cu.ComputeCapabilityMinor, cu.MultiprocessorCount)
	if err != nil {
		return err
	}
	s.Major, s.Minor, s.Processors = values[0], values[1], values[2]
	if s.Name, err = s.device.Name(); err == nil {
		s.Bytes, err = s.device.TotalMem()
	}
	return err
}

func (s *Stream) start() (err error) {
	if s.stream, err = cu.MakeStream(cu.NonBlocking); err != nil {
		return err
	}
	if s.workspace, err = cu.MemAlloc(workspaceBytes); err != nil {
		return err
	}
	if err := cmp.Or(s.reserve(), blas.Create(&s.blas).err()); err != nil {
		return err
	}
	return cmp.Or( // setting the stream resets the workspace, so that comes after
		blas.SetStream(s.blas, handle(s.stream)).err(),
		blas.SetWorkspace(s.blas, uintptr(s.workspace), workspaceBytes).err(),
		blas.SetMathMode(s.blas, fullPrecisionSums).err())
}

// onThread runs work with the context current, which is a property of a thread.
func (s *Stream) onThread(work func() error) error {
	if s.fault == nil {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if s.fault = cu.SetCurrentContext(s.context); s.fault == nil {
			s.fault = work()
		}
	}
	return s.fault
}

func (s *Stream) call(work func() error) error {
	calls.Lock()
	defer calls.Unlock()
	return s.onThread(work)
}

// Wait returns once all commands have run.
func (s *Stream) Wait() error {
	s.flush()
	s.memory.staged = 0
	return s.onThread(s.stream.Synchronize)
}

func (s *Stream) unload() (err error) {
	for _, module := range s.modules {
		err = cmp.Or(err, module.Unload())
	}
	return err
}

// Close frees all that the stream has.
func (s *Stream) Close() error {
	_ = s.Wait()
	return s.call(func() error {
		return cmp.Or(s.queue.forget(), blas.Destroy(s.blas).err(), cu.MemFree(s.workspace), s.memory.close(),
			s.unload(), s.stream.Destroy(), s.device.ReleasePrimaryCtx())
	})
}
