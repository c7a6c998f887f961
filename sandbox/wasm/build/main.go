// Build compiles the guest and writes what package wasm embeds. Run it through `make guest`.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

const imageDir = "sandbox/wasm/image"

func main() {
	if err := build(); err != nil {
		log.Fatal(err)
	}
}

func build() error {
	binary, err := compile()
	if err != nil {
		return err
	}
	code, memory, err := rewrite(binary)
	if err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	return errors.Join(
		os.MkdirAll(imageDir, 0o755),
		os.WriteFile(imageDir+"/code.wasm.zst", encoder.EncodeAll(code, nil), 0o644),
		os.WriteFile(imageDir+"/data.zst", encoder.EncodeAll(memory, nil), 0o644),
	)
}

// compile leaves out all that names a machine or a commit, so that one Go version always gives the same bytes.
func compile() ([]byte, error) {
	scratch, err := os.MkdirTemp("", "guest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "guest.wasm")
	cmd := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false",
		"-ldflags=-buildid=", "-o", binary, "./sandbox/wasm/guest")
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOWORK=off")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(binary)
}
