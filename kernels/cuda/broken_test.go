//go:build cuda

package cuda_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"skillslate/kernels/cuda"
)

func TestOpens(t *testing.T) { open(t, cuda.Options{Exact: true}) }

func TestABrokenKernelStopsTheSelfCheck(t *testing.T) {
	for _, c := range []struct{ name, file, right, wrong, message string }{
		{"a wrong result", "elementwise.cuh", "d[i] * g[i] * s;", "d[i] * g[i];", "self-check.* GateBack, "},
		{"a missing barrier", "sweep.cuh", "    __syncthreads();\n", "", "self-check.* Attend, "},
		{"a read out of bounds", "rows.cuh", "weight.load(col, left);\n  float scale", "weight.load(col, 8);\n  float scale", "rms_norm: an access .* outside"},
	} {
		t.Run(c.name, func(t *testing.T) {
			source, built := t.TempDir(), t.TempDir()
			check(t, os.CopyFS(source, os.DirFS("src")))
			text, err := os.ReadFile(filepath.Join(source, c.file))
			check(t, err)
			check(t, os.WriteFile(filepath.Join(source, c.file), []byte(strings.Replace(string(text), c.right, c.wrong, 1)), 0o644))
			run(t, "sh", "-c", `cp -p "$LD_LIBRARY_PATH"/*.o "$0"`, built)
			run(t, "make", "-C", "../..", "stand-in", "KERNEL_SOURCE="+source, "STAND_IN="+built, "STAND_IN_SPEED=-O1")

			again := exec.Command(os.Args[0], "-test.run", "TestOpens")
			again.Env = append(os.Environ(), "LD_LIBRARY_PATH="+built)
			if output, err := again.CombinedOutput(); err == nil || !regexp.MustCompile(c.message).Match(output) {
				t.Errorf("got %v: %s", err, output)
			}
		})
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}
