package simd

func nativeSets() []Set { return []Set{{Name: "NEON", Supported: true, Kernels: kernelsNEON()}} }
