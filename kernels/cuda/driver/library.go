//go:build cuda

package driver

/*
// gorgonia.org/cu calls this as the program starts, and exits if there is no GPU. The driver's own is called by load.
__attribute__((visibility("hidden"))) int cuInit(unsigned flags) { return 0; }
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"gorgonia.org/cu"
)

// leastDriver runs the PTX of the compiler that built ours.
const leastDriver = 12_02_0

// api is what gorgonia.org/cu lacks of the driver, and blas what is used of cuBLAS. The tags are their names in C.
var (
	api struct {
		Init             func(flags uint32) status                                                                `c:"cuInit"`
		Describe         func(s status, text **byte) status                                                       `c:"cuGetErrorString"`
		AllocateHost     func(address *unsafe.Pointer, size uint64) status                                        `c:"cuMemAllocHost_v2"`
		Reserve          func(address *uint64, size, alignment, hint, flags uint64) status                        `c:"cuMemAddressReserve"`
		Unreserve        func(address, size uint64) status                                                        `c:"cuMemAddressFree"`
		Create           func(handle *uint64, size uint64, properties *allocationProperties, flags uint64) status `c:"cuMemCreate"`
		Release          func(handle uint64) status                                                               `c:"cuMemRelease"`
		Map              func(address, size, offset, handle, flags uint64) status                                 `c:"cuMemMap"`
		Unmap            func(address, size uint64) status                                                        `c:"cuMemUnmap"`
		SetAccess        func(address, size uint64, list *access, count uint64) status                            `c:"cuMemSetAccess"`
		SetAttribute     func(function uintptr, attribute, value int32) status                                    `c:"cuFuncSetAttribute"`
		BeginCapture     func(stream uintptr, mode int32) status                                                  `c:"cuStreamBeginCapture_v2"`
		EndCapture       func(stream uintptr, graph *uintptr) status                                              `c:"cuStreamEndCapture"`
		Instantiate      func(exec *uintptr, graph uintptr, flags uint64) status                                  `c:"cuGraphInstantiateWithFlags"`
		Replay           func(exec, stream uintptr) status                                                        `c:"cuGraphLaunch"`
		DestroyGraph     func(graph uintptr) status                                                               `c:"cuGraphDestroy"`
		DestroyGraphExec func(exec uintptr) status                                                                `c:"cuGraphExecDestroy"`
	}
	blas struct {
		Create       func(handle *uintptr) blasStatus                      `c:"cublasCreate_v2"`
		Destroy      func(handle uintptr) blasStatus                       `c:"cublasDestroy_v2"`
		SetStream    func(handle, stream uintptr) blasStatus               `c:"cublasSetStream_v2"`
		SetWorkspace func(handle, address uintptr, size uint64) blasStatus `c:"cublasSetWorkspace_v2"`
		SetMathMode  func(handle uintptr, mode int32) blasStatus           `c:"cublasSetMathMode"`
		Describe     func(s blasStatus) string                             `c:"cublasGetStatusString"`
		Multiply     func(handle uintptr, transposeA, transposeB, m, n, k int32, alpha *float32, a uintptr, aType, lda int32,
			b uintptr, bType, ldb int32, beta *float32, c uintptr, cType, ldc, computeType, algorithm int32) blasStatus `c:"cublasGemmEx"`
	}
)

// The values of NVIDIA's enumerations.
const (
	noDevice           = 100
	pinned             = 1
	onDevice           = 1
	readAndWrite       = 3
	maxDynamicShared   = 8
	captureThreadLocal = 1
	typeFloat32        = 0
	typeBFloat16       = 14
	computeFloat32     = 68
	defaultAlgorithm   = -1
	fullPrecisionSums  = 16
)

type (
	status     int32
	blasStatus int32
)

func (s status) err() error {
	if s == 0 {
		return nil
	}
	var text *byte
	api.Describe(s, &text)
	return fmt.Errorf("%s (CUDA error %d)", C.GoString((*C.char)(unsafe.Pointer(text))), s)
}

func (s blasStatus) err() error {
	if s == 0 {
		return nil
	}
	return fmt.Errorf("cuBLAS: %s", blas.Describe(s))
}

// handle is what one of gorgonia.org/cu's types wraps.
func handle[T cu.Stream | cu.Function](wrapper T) uintptr {
	return *(*uintptr)(unsafe.Pointer(&wrapper))
}

func bind(table any, library string) error {
	opened, err := purego.Dlopen(library, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	if err != nil {
		return err
	}
	for field, function := range reflect.ValueOf(table).Elem().Fields() {
		address, err := purego.Dlsym(opened, field.Tag.Get("c"))
		if err != nil {
			return err
		}
		purego.RegisterFunc(function.Addr().Interface(), address)
	}
	return nil
}

// ErrAbsent is wrapped by the errors of a machine that has no NVIDIA GPU to use, as against one that is set up wrongly.
var ErrAbsent = errors.New("no GPU")

var load = sync.OnceValue(func() error {
	if err := bind(&api, "libcuda.so.1"); err != nil {
		return fmt.Errorf("%w: NVIDIA's driver cannot be loaded (%w); install version 535 or later, and in a container run with --gpus all", ErrAbsent, err)
	}
	if s := api.Init(0); s == noDevice {
		return fmt.Errorf("%w: NVIDIA's driver finds no card; see what nvidia-smi lists, and what CUDA_VISIBLE_DEVICES hides", ErrAbsent)
	} else if s != 0 {
		return fmt.Errorf("NVIDIA's driver does not start: %w; see if nvidia-smi works", s.err())
	}
	version := cu.Version()
	if version < leastDriver {
		return fmt.Errorf("NVIDIA's driver is for CUDA %d.%d, and 12.2 is needed; install version 535 or later", version/1000, version%1000/10)
	}
	var first error
	for major := version / 1000; major >= 12; major-- { // a driver runs the libraries of its own CUDA, and older ones
		err := bind(&blas, fmt.Sprint("libcublas.so.", major))
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return fmt.Errorf("cuBLAS cannot be loaded (%w); install it from CUDA 12 or 13, and put its folder in LD_LIBRARY_PATH", first)
})
