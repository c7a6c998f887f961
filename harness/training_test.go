package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"skillslate/results/record"
)

var timing = regexp.MustCompile(`"seconds":[-+.e0-9]+`)

func TestAResumedRunIsTheSameBitForBit(t *testing.T) {
	t.Parallel()
	in := func(dir, steps string, more ...string) []string {
		return append([]string{
			"train", "--steps", steps, "--prompts", "2", "--group-size", "4", "--temperature", "0.6", "--checkpoint-every", "3",
			"--validate-every", "4", "--validation-tasks", "2", "--format", "json", "--out", dir,
		}, more...)
	}
	whole, parts := t.TempDir(), t.TempDir()
	var run struct{ Steps []record.Step }
	if err := json.Unmarshal(harness(t, in(whole, "10")...), &run); err != nil || len(run.Steps) != 10 {
		t.Fatal(run, err)
	}
	for _, step := range run.Steps {
		if step.RatioGap > 1e-4 {
			t.Errorf("at step %d, the sampler's and the trainer's log-probabilities differ by %g", step.Step, step.RatioGap)
		}
	}
	if last := run.Steps[9]; last.KL == 0 {
		t.Errorf("the model has not moved: %+v", last)
	}

	harness(t, in(parts, "5", "--jobs", "3")...)
	stopEarly(t, os.Kill, parts, in(parts, "10"))
	if runtime.GOOS != "windows" {
		if status := stopEarly(t, os.Interrupt, parts, in(parts, "1000")); status != 3 {
			t.Errorf("Ctrl-C gives status %d", status)
		}
	}
	harness(t, in(parts, "10")...)
	sameTraining(t, whole, parts, "step-00000010")
}

func sameTraining(t *testing.T, whole, parts, checkpoint string) {
	t.Helper()
	for _, name := range []string{"steps.jsonl", "trials.jsonl", "transcripts.jsonl", "model/model.safetensors", "checkpoints/" + checkpoint + "/optimiser.safetensors"} {
		want, err := os.ReadFile(filepath.Join(whole, name))
		got, _ := os.ReadFile(filepath.Join(parts, name))
		if err != nil || !bytes.Equal(timing.ReplaceAll(want, nil), timing.ReplaceAll(got, nil)) {
			t.Errorf("%s differs; %v", name, err)
		}
	}
}

func TestALocalModelsTableIsTheSameHoweverItWasRun(t *testing.T) {
	t.Parallel()
	in := func(dir, shard, jobs string) []string {
		return []string{"eval", "--policy", "builtin:sft", "--condition", "mixed", "--wide", "--out", dir, "--shard", shard, "--jobs", jobs}
	}
	shards := t.TempDir()
	harness(t, in(filepath.Join(shards, "a"), "0/8", "1")...)
	harness(t, in(filepath.Join(shards, "b"), "4/8", "5")...)
	if want, got := rows(t, in(t.TempDir(), "0/4", "64")...), rows(t, "report", shards); record.JSON(want) != record.JSON(got) {
		t.Errorf("%s\nin shards: %s", record.JSON(want), record.JSON(got))
	}
}
