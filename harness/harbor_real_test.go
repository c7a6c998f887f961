//go:build real

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/record"
	"skillslate/results/store"
)

// obeyer is a model that runs each instruction that starts with "$ " as a command.
func obeyer(r mock.Request) mock.Reply {
	if command, is := strings.CutPrefix(r.Messages[len(r.Messages)-1].Content, "$ "); is {
		return mock.Call("exec", record.JSON(map[string]string{"command": command}))
	}
	return mock.Say("Done.")
}

// trialsOf runs eval, whose exit status may tell of errors, and returns its trials. It has two variables that tasks may ask for.
func trialsOf(t *testing.T, args ...string) (trials []record.Trial) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "harness", append([]string{"eval", "--out", dir}, args...)...)
	cmd.Env = append(os.Environ(), "LENT=lent", "KEPT=kept")
	out, _ := cmd.CombinedOutput()
	folder, err := store.Open(dir)
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for trial, err := range folder.Trials() {
		if err != nil {
			t.Fatal(err)
		}
		trials = append(trials, trial)
	}
	return trials
}

// unpackTasks writes an archive's tasks. One that has no manifest or no instruction gets a plain one.
func unpackTasks(t *testing.T, name string) (dir string, want []string) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			want = append(want, line)
		}
	}
	dir = t.TempDir()
	for _, line := range want {
		task, _, _ := strings.Cut(line, " ")
		for file, text := range map[string]string{task + "/task.toml": `environment.docker_image = "debian:bookworm-slim"`, task + "/instruction.md": "Rest."} {
			if !slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == file }) {
				archive.Files = append(archive.Files, txtar.File{Name: file, Data: []byte(text)})
			}
		}
	}
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir, want
}

// expectTrials holds each task's trial to its line: the task, the status, the reward, and some words of the detail.
func expectTrials(t *testing.T, archive string, args ...string) {
	t.Helper()
	dir, want := unpackTasks(t, archive)
	trials := trialsOf(t, append([]string{"--suite", dir, "--jobs", "4"}, args...)...)
	for _, line := range want {
		outcome, detail, _ := strings.Cut(line, ": ")
		at := slices.IndexFunc(trials, func(trial record.Trial) bool { return strings.HasPrefix(line, trial.Task+" ") })
		if at < 0 {
			t.Errorf("no trial, want %s", line)
			continue
		}
		trial := trials[at]
		got := fmt.Sprint(trial.Task, " ", trial.Status, " ", record.JSON(trial.Reward))
		if got != outcome || !strings.Contains(trial.Detail, detail) || trial.Status != record.Error && trial.Sandbox != "docker" {
			t.Errorf("%s in %q: %s; want %s", got, trial.Sandbox, trial.Detail, line)
		}
	}
}

func TestRealHarborRewardsAreEarned(t *testing.T) {
	t.Parallel()
	url := (&mock.Server{Answer: obeyer}).Start(t)
	expectTrials(t, "testdata/harbor/rewards.txtar", "--policy", "openai:obeyer", "--base-url", url)
}

func TestRealHarborFieldsHold(t *testing.T) {
	t.Parallel()
	expectTrials(t, "testdata/harbor/fields.txtar", "--policy", "builtin:solution", "--pass-env", "LENT")
}

func TestRealHarborRunsExportedTasks(t *testing.T) {
	t.Parallel()
	all, some, jobs := t.TempDir(), t.TempDir(), t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "harness", "tasks", "export", "--out", all).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	names := []string{"ticket-intake-01", "vendor-drop-01"}
	for _, name := range names {
		if err := os.Rename(filepath.Join(all, name), filepath.Join(some, name)); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "harness", "tasks", "check", "--suite", some).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	harbor := filepath.Join(filepath.Dir(os.Getenv("HARBOR_PYTHON")), "harbor")
	cmd := exec.CommandContext(t.Context(), harbor, "run", "--path", some, "--agent", "oracle", "--jobs-dir", jobs, "--quiet", "--yes")
	cmd.Env = append(os.Environ(), "HARBOR_TELEMETRY=off", "LITELLM_LOCAL_MODEL_COST_MAP=True")
	out, err := cmd.CombinedOutput()
	results, _ := filepath.Glob(filepath.Join(jobs, "*", "*", "result.json"))
	if err != nil || len(results) != len(names) {
		t.Fatalf("%d results, %v\n%s", len(results), err, out)
	}
	for _, path := range results {
		var result struct {
			Verifier struct{ Rewards map[string]float64 } `json:"verifier_result"`
		}
		if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &result) != nil || result.Verifier.Rewards["reward"] != 1 {
			t.Errorf("%v\n%s", err, data)
		}
	}
}
