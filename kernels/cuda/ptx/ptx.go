// Package ptx embeds the kernels of ../src, compiled for NVIDIA's virtual machine. `make ptx` writes them.
package ptx

import (
	"compress/gzip"
	"embed"
	"io"
)

// A Module is kernels that are loaded together. Those of src/kernels.cu are named as nvcc names the cards that they are for.
type Module string

// The modules.
const (
	Portable Module = "compute_80"  // for Ampere and all later cards
	Hopper   Module = "compute_90a" // the same, for the H100 and H200 alone
	Hybrid   Module = "hybrid"      // src/hybrid.cu, for all cards
)

//go:embed *.ptx.gz
var files embed.FS

// Text returns the module's PTX.
func (m Module) Text() (string, error) {
	file, err := files.Open(string(m) + ".ptx.gz")
	if err != nil {
		return "", err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(unzipped)
	return string(text), err
}
