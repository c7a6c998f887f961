package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"skillslate/kernels"
	"skillslate/kernels/cpu"
	"skillslate/trainer/sampler"
)

var deviceKinds, precisions = []string{"auto", "cpu", "cuda"}, []string{"float32", "bfloat16"}

// deviceFlags choose where local models run.
type deviceFlags struct {
	kind, precision string

	announced bool // by the command itself
	opened    bool
	samplers  []*sampler.Sampler // of the policies that have been loaded
}

func (d *deviceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.kind, "device", "auto", "where a local model runs: cpu, cuda, or auto for a GPU if there is one")
	cmd.Flags().StringVar(&d.precision, "precision", "",
		"of products: float32, or bfloat16 on a GPU or a chip with AVX512-BF16 (default: float32 on the CPU, bfloat16 on a GPU)")
}

func (d *deviceFlags) check() error {
	switch {
	case !slices.Contains(deviceKinds, d.kind):
		return fmt.Errorf("no device %q: use auto, cpu or cuda", d.kind)
	case d.precision != "" && !slices.Contains(precisions, d.precision):
		return fmt.Errorf("--precision is float32 or bfloat16, not %q", d.precision)
	case d.kind == "cuda" && !hasCUDA:
		return fmt.Errorf("--device cuda: %w", errNoGPU)
	case d.kind == "cuda" && d.precision == "float32":
		return errors.New("a GPU multiplies in bfloat16; leave out --precision float32, or use --device cpu")
	}
	return nil
}

// open returns a device that lasts as long as the program. If it had a choice, it says once which it took.
func (d *deviceFlags) open() (kernels.Device, error) {
	device, absent, err := d.choose()
	if err != nil || d.kind != "auto" || d.opened {
		return device, err
	}
	if d.opened = true; absent != "" {
		logf("using %s (%s)", device, absent)
	} else if !d.announced {
		logf("using %s", device)
	}
	return device, nil
}

// choose also returns why there is no GPU, if it looked for one and then took the CPU.
func (d *deviceFlags) choose() (device kernels.Device, absent string, err error) {
	if err := d.check(); err != nil {
		return nil, "", err
	}
	if hasCUDA && d.kind != "cpu" && d.precision != "float32" {
		if device, err = openCUDA(); d.kind == "cuda" || !errors.Is(err, errNoGPU) {
			return device, "", err
		}
		absent = err.Error()
	}
	device, err = cpu.New(cpu.Options{BFloat16: d.precision == "bfloat16"})
	return device, absent, err
}
