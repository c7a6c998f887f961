//go:build real

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestRealExportedWorldsAreSound(t *testing.T) {
	t.Parallel()
	some := t.TempDir()
	for suite, task := range map[string]string{"builtin:household": "eval-heat-001", "builtin:search": "eval-multi-hop-001"} {
		all := t.TempDir()
		if out, err := exec.CommandContext(t.Context(), "harness", "tasks", "export", "--suite", suite, "--out", all).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		if err := os.Rename(filepath.Join(all, task), filepath.Join(some, task)); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "harness", "tasks", "check", "--suite", some).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
