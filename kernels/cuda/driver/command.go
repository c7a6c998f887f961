//go:build cuda

package driver

import (
	"fmt"
	"unsafe"

	"gorgonia.org/cu"

	"skillslate/kernels/cuda/ptx"
)

// A Kernel is a function of one of the stream's modules.
type Kernel int32

type kernel struct {
	cu.Function
	name        string
	sharedBytes int
}

// Load has the driver compile a module. The driver keeps the result, so only a machine's first time is slow.
func (s *Stream) Load(m ptx.Module) {
	_ = s.call(func() error {
		text, err := m.Text()
		if err != nil {
			return err
		}
		module, err := cu.LoadData(text)
		if err == nil {
			s.modules = append(s.modules, module)
		}
		return named("loading "+string(m), err)
	})
}

// Kernel finds a function of the latest module, which takes so much dynamic shared memory.
func (s *Stream) Kernel(name string, sharedBytes int) Kernel {
	k := kernel{name: name, sharedBytes: sharedBytes}
	_ = s.call(func() (err error) {
		if k.Function, err = s.modules[len(s.modules)-1].Function(name); err == nil {
			err = api.SetAttribute(handle(k.Function), maxDynamicShared, int32(sharedBytes)).err()
		}
		return named(name, err)
	})
	s.kernels = append(s.kernels, k)
	return Kernel(len(s.kernels) - 1)
}

func named(name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// A Grid is blocks in two dimensions, of so many threads.
type Grid struct{ X, Y, Threads int }

// A command has no pointer and no padding, so its bytes say all that it does.
type command struct {
	kernel                      Kernel // or aProduct
	x, y, threads, count, spare int32
	arguments                   [14]uint64
}

const aProduct Kernel = -1

// Launch queues a kernel. An argument of under 8 bytes is in the low ones.
func (s *Stream) Launch(k Kernel, grid Grid, arguments ...uint64) {
	if grid.X > 0 {
		c := command{kernel: k, x: int32(grid.X), y: int32(grid.Y), threads: int32(grid.Threads), count: int32(len(arguments))}
		copy(c.arguments[:len(arguments)], arguments)
		s.push(c)
	}
}

// A Product sets C, of Rows and Cols, to A·B, or adds that to it. All lie row by row, and A and B are bfloat16.
type Product struct {
	C, A, B                  uint64
	Rows, Cols, Depth        int32
	TransposedA, TransposedB bool // it is the transpose that lies in memory
	NarrowC, Add             bool
}

func (c *command) product() *Product { return (*Product)(unsafe.Pointer(&c.arguments)) }

// Multiply queues a product.
func (s *Stream) Multiply(p Product) {
	c := command{kernel: aProduct}
	*c.product() = p
	s.push(c)
}

func (s *Stream) name(c *command) string {
	if c.kernel == aProduct {
		return "cuBLAS"
	}
	return s.kernels[c.kernel].name
}

func (s *Stream) issue(c *command) error {
	if c.kernel == aProduct {
		return s.multiply(c.product())
	}
	k, arguments := s.kernels[c.kernel], make([]unsafe.Pointer, c.count, len(c.arguments))
	for i := range arguments {
		arguments[i] = unsafe.Pointer(&c.arguments[i])
	}
	return named(k.name, k.Launch(int(c.x), int(c.y), 1, int(c.threads), 1, 1, k.sharedBytes, s.stream, arguments))
}

// multiply gives cuBLAS, whose matrices lie column by column, Cᵀ = Bᵀ·Aᵀ.
func (s *Stream) multiply(p *Product) error {
	alpha, beta, cType := float32(1), float32(0), int32(typeFloat32)
	transposeA, strideA, transposeB, strideB := int32(0), p.Depth, int32(0), p.Cols
	if p.TransposedA {
		transposeA, strideA = 1, p.Rows
	}
	if p.TransposedB {
		transposeB, strideB = 1, p.Depth
	}
	if p.Add {
		beta = 1
	}
	if p.NarrowC {
		cType = typeBFloat16
	}
	return blas.Multiply(s.blas, transposeB, transposeA, p.Cols, p.Rows, p.Depth, &alpha, uintptr(p.B), typeBFloat16, strideB,
		uintptr(p.A), typeBFloat16, strideA, &beta, uintptr(p.C), cType, p.Cols, computeFloat32, defaultAlgorithm).err()
}
