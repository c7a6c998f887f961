//go:build cuda

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// check runs the program of the bundle that `make gpu-bundle` made, from a copy of it, and returns the report.
func check(t *testing.T, settings []string, args ...string) (report string, passed bool) {
	t.Parallel()
	const bundle = "../../bin/gpu-check.tar.gz"
	dir := t.TempDir()
	if info, err := os.Stat(bundle); err != nil || info.Size() > 64<<20 {
		t.Fatalf("the bundle is missing, or over 64 MiB: %v", err)
	}
	if output, err := exec.Command("tar", "-C", dir, "-xzf", bundle).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	cmd := exec.Command(filepath.Join(dir, "gpu-check/gpucheck"), args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), settings...)
	passed = cmd.Run() == nil
	written, err := os.ReadFile(filepath.Join(dir, "gpu-report.md"))
	if err != nil {
		t.Fatal(err)
	}
	return string(written), passed
}

func TestEveryPartRunsOnSmallShapes(t *testing.T) {
	report, passed := check(t, nil, "-small", "-python=")
	if !passed || strings.Count(report, ": passed, in") != len(checks())+len(timings()) || !strings.Contains(report, "| decode") {
		t.Error(report)
	}
}

// Between them, these two have both of the peer's jobs and both kinds of weights.
func TestThePeerRuns(t *testing.T) {
	report, passed := check(t, nil, "-small", "-python", os.Getenv("PEER_PYTHON"), "Qwen3-0.6B: training at 4k", "Qwen3-8B with LoRA: GRPO")
	if !passed || strings.Count(report, "PyTorch takes") != 2 {
		t.Error(report)
	}
}

func TestItGoesOnAfterAFailure(t *testing.T) {
	report, passed := check(t, nil, "-small", "-python", "false", "Qwen3-0.6B: GRPO", "Memory for a group of 8 at 16k, on Qwen3-8B")
	if passed || !regexp.MustCompile(`GRPO step: FAILED.*\n- Memory.*: passed`).MatchString(report) {
		t.Error(report)
	}
}

// The model, the sampler and the allocator are the real ones. Only the kernels do not run.
func TestTheLargeModelsWithLoRAFitIn80GB(t *testing.T) {
	card := []string{"STAND_IN_MEMORY=80e9", "STAND_IN_PROCESSORS=132", "STAND_IN_DRY_FROM=1e9"}
	report, passed := check(t, card, "Memory", "Qwen3-8B with LoRA: training at 16k")
	t.Log(report)
	figures := regexp.MustCompile(`([0-9.]+) GB was allocated`).FindAllStringSubmatch(report, -1)
	for _, figure := range figures {
		if held, err := strconv.ParseFloat(figure[1], 64); err != nil || held < 16.4 || held > 80 { // the lighter weights alone take 16.4
			t.Errorf("%s GB was allocated", figure[1])
		}
	}
	if !passed || len(figures) != 3 {
		t.Error(report)
	}
}

// The weights, their rounded copies and the optimiser's state take most of this card, and the cache must leave them room.
func TestFullTrainingFitsOnATightCard(t *testing.T) {
	if report, passed := check(t, []string{"STAND_IN_MEMORY=17e9", "STAND_IN_DRY_FROM=1e9"}, "-python=", "Qwen3-0.6B: GRPO"); !passed {
		t.Error(report)
	}
}
