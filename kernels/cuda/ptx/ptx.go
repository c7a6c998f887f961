// Package ptx embeds the kernels of ../src, compiled for NVIDIA's virtual machine. `make ptx` writes them.
package ptx

import (
	"compress/gzip"
	"embed"
	"io"
)

// A Target is a kind of card, by the name that nvcc gives it.
type Target string

// The targets.
const (
	Portable Target = "compute_80"  // Ampere and all later cards
	Hopper   Target = "compute_90a" // the H100 and H200 alone
)

//go:embed *.ptx.gz
var files embed.FS

// Text returns the target's PTX.
func (t Target) Text() (string, error) {
	file, err := files.Open(string(t) + ".ptx.gz")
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
