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
		{"a missing barrier", "tile.cuh", "  __syncthreads();\n", "", "self-check.* Attend, "},
		{"a read out of bounds", "rows.cuh", "weight.load(col, left);\n  float scale", "weight.load(col, 8);\n  float scale", "rms_norm: an access .* outside"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if output, err := on(broken(t, "hybrid.o", c.file, c.right, c.wrong), "TestOpens"); err == nil || !regexp.MustCompile(c.message).Match(output) {
				t.Errorf("got %v: %s", err, output)
			}
		})
	}
}

func TestAFaultInAHybridKernelStopsOnlyWhatNeedsIt(t *testing.T) {
	built := broken(t, "kernels.o", "attend_wide.cuh", "index[half] >= 0 && 8 * piece < size", "true")
	if output, err := on(built, "TestOpens"); err != nil {
		t.Errorf("got %v: %s", err, output)
	}
	if output, err := on(built, "TestTheSelfCheckRunsEveryKernel"); err == nil || !regexp.MustCompile("attend_256: an access (?s:.*)self-check").Match(output) {
		t.Errorf("got %v: %s", err, output)
	}
}

// broken builds a stand-in with one change to a kernel, and returns its folder. The other module's object is kept.
func broken(t *testing.T, kept, file, right, wrong string) string {
	source, built := t.TempDir(), t.TempDir()
	check(t, os.CopyFS(source, os.DirFS("src")))
	text, err := os.ReadFile(filepath.Join(source, file))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(source, file), []byte(strings.Replace(string(text), right, wrong, 1)), 0o644))
	run(t, "sh", "-c", `cp -p "$LD_LIBRARY_PATH"/*.o "$0"`, built)
	run(t, "make", "-C", "../..", "--old-file", filepath.Join(built, kept), "stand-in", "KERNEL_SOURCE="+source, "STAND_IN="+built, "STAND_IN_SPEED=-O1")
	return built
}

// on runs a test with another stand-in.
func on(standIn, test string) ([]byte, error) {
	again := exec.Command(os.Args[0], "-test.run", test)
	again.Env = append(os.Environ(), "LD_LIBRARY_PATH="+standIn)
	return again.CombinedOutput()
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}
