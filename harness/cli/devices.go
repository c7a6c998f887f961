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

	announced bool               // or the command names the device itself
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

// open returns a device that lasts as long as the program. If it had a choice, it says which it took.
func (d *deviceFlags) open() (device kernels.Device, err error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	why := ""
	if hasCUDA && d.kind != "cpu" && d.precision != "float32" {
		if device, err = openCUDA(); d.kind == "auto" && errors.Is(err, errNoGPU) {
			why, err = fmt.Sprintf(" (%v)", err), nil
		}
	}
	if device == nil && err == nil {
		device, err = cpu.New(cpu.Options{BFloat16: d.precision == "bfloat16"})
	}
	if err == nil && d.kind == "auto" && (!d.announced || why != "" && len(d.samplers) == 0) {
		d.announced = true
		logf("using %s%s", device, why)
	}
	return device, err
}
