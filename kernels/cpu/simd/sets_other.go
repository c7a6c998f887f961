//go:build !amd64 && !arm64

package simd

func nativeSets() []Set { return nil }
