//go:build cuda

package driver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unsafe"
)

// In a signature, each type stands for how it is passed: its size, and for a pointer to a number or a structure, that one's.
const matching = `
#include <cuda.h>
#include <cublas_v2.h>
#include <cstddef>
#include <type_traits>

template <int SIZE, int POINTEE> struct Passed {};

template <class T, class = void> constexpr int size_of = 0;
template <class T> constexpr int size_of<T, std::enable_if_t<!std::is_void_v<T>, std::void_t<decltype(sizeof(T))>>> = sizeof(T);

template <class C, int SIZE, int POINTEE> constexpr bool fits(Passed<SIZE, POINTEE>) {
  constexpr int pointee = std::is_pointer_v<C> ? size_of<std::remove_pointer_t<C>> : 0;
  return !std::is_floating_point_v<C> && sizeof(C) == SIZE && (pointee == POINTEE || (std::is_pointer_v<C> && pointee == 0));
}

template <class R, class... C, class Result, class... Go> constexpr bool matches(R (*)(C...), Result result, Go... arguments) {
  return fits<R>(result) && (fits<C>(arguments) && ...);
}

// In C++ this name has a second meaning, for old callers.
using Multiply = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*, const void*, cudaDataType, int,
  const void*, cudaDataType, int, const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
#define cublasGemmEx static_cast<Multiply*>(cublasGemmEx)
`

func passed(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return fmt.Sprintf("Passed<8, %d>()", t.Elem().Size())
	case reflect.String:
		return "Passed<8, 1>()"
	}
	return fmt.Sprintf("Passed<%d, 0>()", t.Size())
}

func assertions() string {
	var text strings.Builder
	for _, table := range []reflect.Type{reflect.TypeOf(api), reflect.TypeOf(blas)} {
		for field := range table.Fields() {
			parts := []string{field.Tag.Get("c"), passed(field.Type.Out(0))}
			for argument := range field.Type.Ins() {
				parts = append(parts, passed(argument))
			}
			fmt.Fprintf(&text, "static_assert(matches(%s));\n", strings.Join(parts, ", "))
		}
	}
	for name, value := range map[string]int{
		"CUDA_ERROR_NO_DEVICE": noDevice, "CU_MEM_ALLOCATION_TYPE_PINNED": pinned, "CU_MEM_LOCATION_TYPE_DEVICE": onDevice,
		"CU_MEM_ACCESS_FLAGS_PROT_READWRITE": readAndWrite, "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES": maxDynamicShared,
		"CU_STREAM_CAPTURE_MODE_THREAD_LOCAL": captureThreadLocal, "CUDA_R_32F": typeFloat32, "CUDA_R_16BF": typeBFloat16, "CUBLAS_OP_N": 0, "CUBLAS_OP_T": 1,
		"CUBLAS_COMPUTE_32F": computeFloat32, "CUBLAS_GEMM_DEFAULT": defaultAlgorithm, "CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION": fullPrecisionSums,
		"offsetof(CUmemAllocationProp, location)": int(unsafe.Offsetof(allocationProperties{}.location)),
		"offsetof(CUmemAccessDesc, flags)":        int(unsafe.Offsetof(access{}.flags)),
		"offsetof(CUmemLocation, id)":             int(unsafe.Offsetof(location{}.id)),
	} {
		fmt.Fprintf(&text, "static_assert(%s == %d);\n", name, value)
	}
	return text.String()
}

func TestBindingsMatchTheHeaders(t *testing.T) {
	for _, toolkit := range []string{"CUDA12", "CUDA13"} {
		include := filepath.Join(os.Getenv(toolkit), "targets/x86_64-linux/include")
		compile := func(source string) ([]byte, error) {
			cmd := exec.Command("g++", "-std=c++17", "-fsyntax-only", "-I", include, "-x", "c++", "-")
			cmd.Stdin = strings.NewReader(matching + source)
			return cmd.CombinedOutput()
		}
		if output, err := compile(assertions()); err != nil {
			t.Errorf("%s: %v\n%s", toolkit, err, output)
		}
		if _, err := compile("static_assert(matches(cuInit, Passed<4, 0>(), Passed<8, 0>()));"); err == nil {
			t.Errorf("%s: a wrong binding passes", toolkit)
		}
		// cgo holds gorgonia.org/cu's own calls to the headers.
		build := exec.Command("go", "build", "gorgonia.org/cu")
		own, _ := filepath.Abs("include")
		build.Env = append(os.Environ(), "CGO_CFLAGS=-Werror=implicit-function-declaration -Wno-deprecated-declarations -I"+own+" -I"+include)
		if output, err := build.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", toolkit, err, output)
		}
	}
}
