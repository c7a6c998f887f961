package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/results/store"
)

func TestACurriculumResumesBitForBit(t *testing.T) {
	t.Parallel()
	in := func(dir string) []string {
		return []string{
			"train", "--method", "skill0", "--budgets", "5,3,0", "--random-choice", "--steps", "6", "--validate-every", "1", "--validation-tasks", "6",
			"--prompts", "2", "--oversample", "1", "--max-turns", "1", "--max-tokens", "48", "--checkpoint-every", "2", "--format", "json", "--out", dir,
		}
	}
	whole, parts := t.TempDir(), t.TempDir()
	var run struct{ Steps []record.Step }
	if err := json.Unmarshal(harness(t, in(whole)...), &run); err != nil {
		t.Fatal(err)
	}
	var shape []string
	for _, step := range run.Steps {
		shape = append(shape, fmt.Sprintf("%d/%d+%d", len(step.Active), step.Budget, len(step.Checks)))
	}
	if fmt.Sprint(shape) != "[5/5+2 5/5+1 3/3+1 3/3+0 0/0+0 0/0+0]" || !slices.ContainsFunc(run.Steps[:3], func(s record.Step) bool { return s.GradientNorm > 0 }) {
		t.Errorf("active/budget+checks: %v, or the weights never moved", shape)
	}
	checkPrompts(t, whole, run.Steps)

	// A step's trials are stored just before its check, so that is where these stop.
	for i := 0; i < 2 && runtime.GOOS != "windows"; i++ {
		stopEarly(t, os.Interrupt, parts, in(parts))
	}
	stopEarly(t, os.Kill, parts, in(parts))
	harness(t, in(parts)...)
	sameTraining(t, whole, parts, "step-00000006")
}

// checkPrompts holds each rollout to having its task's skill while that is active, and otherwise nothing.
func checkPrompts(t *testing.T, dir string, steps []record.Step) {
	t.Helper()
	folder, err := store.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	for trial, err := range folder.Trials() {
		if err != nil {
			t.Fatal(err)
		}
		messages, err := folder.Transcript(trial)
		if err != nil {
			t.Fatal(err)
		}
		active := slices.ContainsFunc(steps[trial.Rollout.Step-1].Active, func(name string) bool { return strings.Contains(trial.Task, name) })
		if bare := messages[0].Content == "Do the task."; bare == active || (len(trial.Slate) == 1) != active {
			t.Errorf("%s at step %d has the skills %v and the prompt %q", trial.Task, trial.Rollout.Step, trial.Slate, messages[0].Content)
		}
	}
}
