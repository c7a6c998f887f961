// Build compiles the guest and writes what package wasm embeds. Run it through `make guest`.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/klauspost/compress/zstd"
)

const (
	shellModule = "mvdan.cc/sh/v3"
	shellPatch  = "sandbox/wasm/build/sh.patch"
	// The scratch folder's name is recorded in the binary, so it is the same on every machine.
	scratch  = ".cache/guest"
	imageDir = "sandbox/wasm/image"
)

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

func goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=", "GOWORK=off")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

// compile builds the guest against a patched copy of the shell module, whose own pipes need an operating system.
func compile() ([]byte, error) {
	if _, err := goCommand("mod", "download", shellModule); err != nil {
		return nil, err
	}
	source, err := goCommand("list", "-m", "-f", "{{.Dir}}", shellModule)
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		os.RemoveAll(scratch),
		os.CopyFS(scratch+"/sh", os.DirFS(source)),
		applyPatch(shellPatch, scratch+"/sh"),
		copyWith("go.mod", "replace "+shellModule+" => ./"+scratch+"/sh\n"),
		copyWith("go.sum", ""),
	)
	if err != nil {
		return nil, err
	}
	_, err = goCommand("build", "-modfile", scratch+"/go.mod", "-buildmode=c-shared", "-trimpath", "-buildvcs=false",
		"-tags", "sqlite3_dotlk", "-ldflags=-s -buildid=", "-o", scratch+"/guest.wasm", "./sandbox/wasm/guest")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(scratch + "/guest.wasm")
}

func copyWith(name, suffix string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(scratch, name), append(data, suffix...), 0o644)
}

func applyPatch(patch, dir string) error {
	text, err := os.ReadFile(patch)
	if err != nil {
		return err
	}
	files, _, err := gitdiff.Parse(bytes.NewReader(text))
	if err != nil {
		return fmt.Errorf("%s: %w", patch, err)
	}
	for _, file := range files {
		if err := patchFile(file, dir); err != nil {
			return fmt.Errorf("%s: %s: %w", patch, file.NewName, err)
		}
	}
	return nil
}

func patchFile(file *gitdiff.File, dir string) (err error) {
	inDir := func(name string) string {
		return filepath.Join(dir, strings.TrimPrefix(strings.TrimPrefix(name, "a/"), "b/"))
	}
	var before []byte
	if !file.IsNew {
		if before, err = os.ReadFile(inDir(file.OldName)); err != nil {
			return err
		}
		if err := os.Remove(inDir(file.OldName)); err != nil || file.IsDelete {
			return err
		}
	}
	var after bytes.Buffer
	if err := gitdiff.Apply(&after, bytes.NewReader(before), file); err != nil {
		return err
	}
	return os.WriteFile(inDir(file.NewName), after.Bytes(), 0o644)
}
