// Package embedded builds, packs and unpacks the programs that run inside the sandboxes.
package embedded

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// Compile leaves out all that names a machine or a commit, so that one Go version always gives the same bytes.
func Compile(pkg string, env []string, flags ...string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "guest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "program")
	cmd := exec.Command("go", slices.Concat([]string{"build", "-trimpath", "-buildvcs=false"}, flags, []string{"-o", binary, pkg})...)
	cmd.Env = slices.Concat(os.Environ(), env, []string{"GOWORK=off"})
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(binary)
}

// Write packs data into a file.
func Write(name string, data []byte) error {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	return os.WriteFile(name, encoder.EncodeAll(data, nil), 0o644)
}

// Unpack returns the data that Write was given.
func Unpack(packed []byte) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(packed, nil)
}
