//go:build !cuda

package cli

import (
	"errors"

	"skillslate/kernels"
)

const hasCUDA = false

var errNoGPU = errors.New("this program was built without CUDA; in its source folder, `make cuda` builds one with it")

func openCUDA() (kernels.Device, error) { return nil, errNoGPU }
