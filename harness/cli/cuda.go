//go:build cuda

package cli

import (
	"skillslate/kernels"
	"skillslate/kernels/cuda"
)

const hasCUDA = true

var errNoGPU = cuda.ErrAbsent

func openCUDA() (kernels.Device, error) {
	device, err := cuda.New(cuda.Options{})
	if err != nil {
		return nil, err
	}
	return device, nil
}
