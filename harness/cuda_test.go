//go:build cuda

package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"skillslate/results/record"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
	"skillslate/trainer/safetensors"
)

// firstMoments reads a checkpoint's running means of the gradients.
func firstMoments(t *testing.T, run string) map[string][]float32 {
	path := Must(filepath.Glob(filepath.Join(run, "checkpoints", "*", "optimiser.safetensors")))(t)[0]
	data := Must(os.ReadFile(path))(t)
	file, means := Must(safetensors.Open(bytes.NewReader(data), int64(len(data))))(t), map[string][]float32{}
	for name, entry := range file.Entries {
		if strings.HasSuffix(name, ".mean") {
			count := 1
			for _, size := range entry.Shape {
				count *= size
			}
			means[name] = make([]float32, count)
			Must(file.Read(means[name], name, 0))(t)
		}
	}
	return means
}

func TestCUDATrainingAgreesWithTheCPUs(t *testing.T) {
	t.Parallel()
	train := func(device string) (dir string, steps []record.Step) {
		var run struct{ Steps []record.Step }
		dir = t.TempDir()
		stdout := harness(t, "train", "--method", "skillgate", "--device", device, "--steps", "2", "--prompts", "1", "--group-size", "4",
			"--oversample", "4", "--temperature", "0.6", "--rate", "1e-5", "--format", "json", "--out", dir)
		Must(0, json.Unmarshal(stdout, &run))(t)
		return dir, run.Steps
	}
	cpuDir, cpuSteps := train("cpu")
	gpuDir, gpuSteps := train("cuda")
	for i, want := range cpuSteps {
		got := gpuSteps[i]
		t.Logf("step %d: loss %g and %g, gradient norm %g and %g", i+1, want.Loss, got.Loss, want.GradientNorm, got.GradientNorm)
		if got.Tokens != want.Tokens || want.Tokens == 0 {
			t.Fatalf("step %d trained on %d tokens, and the CPU's on %d, so the rollouts differ", i+1, got.Tokens, want.Tokens)
		}
		if agree := math.Abs(got.Loss-want.Loss) < 2e-3 && math.Abs(got.GradientNorm/want.GradientNorm-1) < 0.03; !agree {
			t.Errorf("step %d is %+v, and the CPU's %+v", i+1, got, want)
		}
	}
	var got, want []float32
	ours := firstMoments(t, gpuDir)
	for name, mean := range firstMoments(t, cpuDir) {
		got, want = append(got, ours[name]...), append(want, mean...)
	}
	gap := Gap(want, got)
	if t.Logf("the gradients differ by %g", gap); !(gap < 0.05) { //nolint:staticcheck // in this form, NaN fails too
		t.Errorf("the gradients differ by %g of the largest", gap)
	}
}

func TestCUDAMessagesSayWhatIsWrong(t *testing.T) {
	t.Parallel()
	driverAlone := t.TempDir()
	Must(0, os.Symlink(filepath.Join(os.Getenv("LD_LIBRARY_PATH"), "libcuda.so.1"), filepath.Join(driverAlone, "libcuda.so.1")))(t)
	unloadable := t.TempDir() // hides a real driver too
	Must(0, os.WriteFile(filepath.Join(unloadable, "libcuda.so.1"), nil, 0o644))(t)
	Must(0, os.WriteFile(filepath.Join(driverAlone, "libcublas.so.12"), nil, 0o644))(t)
	for _, c := range []struct {
		setting, flags string
		status         int
		message        string
	}{
		{"LD_LIBRARY_PATH=" + unloadable, "--device cuda", 2, "driver cannot be loaded .* install version 535"},
		{"LD_LIBRARY_PATH=" + unloadable, "", 0, `using cpu .*no GPU: NVIDIA's driver cannot be loaded`},
		{"LD_LIBRARY_PATH=" + driverAlone, "", 2, "cuBLAS cannot be loaded .* LD_LIBRARY_PATH"},
		{"STAND_IN_DEVICES=0", "--device cuda", 2, "finds no card; .* CUDA_VISIBLE_DEVICES"},
		{"STAND_IN_DEVICES=0", "", 0, "using cpu .*finds no card"},
		{"STAND_IN_DRIVER=11080", "", 2, "is for CUDA 11.8, and 12.2 is needed"},
		{"STAND_IN_CAPABILITY=75", "", 2, "compute capability 7.5, .* --device cpu"},
		{"STAND_IN_MEMORY=1e7", "", 2, "cannot be used: .* another program has it or its memory"},
		{"STAND_IN_MEMORY=5e8", "", 2, "run out of memory"},
		{"STAND_IN_MEMORY=6.1e8", "", 2, `will not fit in memory: it needs .* and cuda \(stand-in`},
		{"STAND_IN_CAPABILITY=90", "", 0, `using cuda \(stand-in`},
		{"STAND_IN_CAPABILITY=90", "--precision float32", 0, `using cpu`},
		{"STAND_IN_CAPABILITY=90", "--precision float32 --device cuda", 2, "multiplies in bfloat16"},
	} {
		args := "eval --policy builtin:sft --condition no-skill --shard 0/385 --max-turns 1 --max-tokens 1 " + c.flags
		cmd := exec.Command("harness", strings.Fields(args)...)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), c.setting)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != c.status || !regexp.MustCompile(c.message).Match(output) {
			t.Errorf("with %s %s, the status is %d and the output %s", c.setting, c.flags, cmd.ProcessState.ExitCode(), output)
		}
	}
}
