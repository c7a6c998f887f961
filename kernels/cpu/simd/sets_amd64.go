package simd

import "golang.org/x/sys/cpu"

func nativeSets() []Set {
	avx2 := cpu.X86.HasAVX2 && cpu.X86.HasFMA
	avx512 := avx2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
	return []Set{
		{Name: "AVX2", Supported: avx2, Kernels: kernelsAVX2()},
		{Name: "AVX-512", Supported: avx512, Kernels: kernelsAVX512()},
		{Name: "AVX512-BF16", Supported: avx512 && cpu.X86.HasAVX512BF16, BFloat16: true, Kernels: kernelsAVX512()},
	}
}
