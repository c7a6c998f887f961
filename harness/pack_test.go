package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"skillslate/tasks/pack/packtest"
)

func smallPack(t *testing.T) string {
	dir := t.TempDir()
	packtest.Write(t, dir, packtest.Small)
	return dir
}

// ends runs the harness, which must end with that status, and returns all that it printed.
func ends(t *testing.T, status int, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "harness", args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("harness %s: status %d\n%s", strings.Join(args, " "), cmd.ProcessState.ExitCode(), out)
	}
	return string(out)
}

func TestAPackIsRefusedBeforeARun(t *testing.T) {
	t.Parallel()
	dir, out := smallPack(t), filepath.Join(t.TempDir(), "run")
	for flags, want := range map[string]string{
		"":                               "pack is not protocol 385: claw has slates for 2 of its 161 tasks",
		"--protocol 280":                 "tb2 has slates for 1 of its 8 tasks",
		"--split dev":                    "the pack has eval and train",
		"--as-published --tools api":     "does not go with --tools api",
		"--as-published --slates x":      "does not go with --slates",
		"--as-published --suite builtin": "goes with the asset pack",
		"--as-published --protocol all --prompt x": "does not go with --prompt",
	} {
		if said := ends(t, 2, append([]string{"eval", "--suite", dir, "--out", out}, strings.Fields(flags)...)...); !strings.Contains(said, want) {
			t.Errorf("%s: %s", flags, said)
		}
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a run was begun")
	}
}

func TestAListInJSONNamesTheTasksThatItLeavesOut(t *testing.T) {
	t.Parallel()
	dir := smallPack(t)
	if err := os.RemoveAll(filepath.Join(dir, "datasets/terminal-bench-v2/hello")); err != nil {
		t.Fatal(err)
	}
	var list struct{ Missing []string }
	if err := json.Unmarshal(harness(t, "tasks", "list", "--suite", dir, "--format", "json"), &list); err != nil ||
		len(list.Missing) != 1 || !strings.HasPrefix(list.Missing[0], "tb2/hello: ") {
		t.Errorf("%q, %v", list.Missing, err)
	}
}
