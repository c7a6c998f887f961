//go:build real

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"skillslate/results/score"
)

func TestRealHelpfulnessOnAModelServer(t *testing.T) {
	dir := t.TempDir()
	script, err := txtar.ParseFile("testdata/helpfulness/cases.txtar")
	if err == nil {
		err = txtar.Write(script, dir)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "prompt.txt"), []byte("Do the task."), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	args := []string{
		"skills", "helpfulness", "--suite", filepath.Join(dir, "cases.yaml"), "--skills", filepath.Join(dir, "skills"), "--prompt", filepath.Join(dir, "prompt.txt"),
		"--policy", "openai:HuggingFaceTB/SmolLM2-135M-Instruct", "--base-url", serverURL(t, "LLAMA_URL"), "--skill", "needed", "--skill", "harmful",
		"--repeats", "1", "--max-turns", "1", "--max-tokens", "16", "--jobs", "1", "--format", "json", "--out", filepath.Join(dir, "run"),
	}
	var h score.Helpfulness
	if err := json.Unmarshal(harness(t, args...), &h); err != nil || len(h.Skills) != 2 {
		t.Fatal(err, h)
	}
	for _, w := range h.Skills {
		if w.Pairs != 1 || w.Verdict != score.Unclear || w.ExtraTokens == nil || *w.ExtraTokens < 10 {
			t.Errorf("%+v", w)
		}
	}

	// This model has no vision.
	out, err := exec.CommandContext(t.Context(), "harness", append(args, "--context", "image")...).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "use a model with vision") {
		t.Errorf("%v: %s", err, out)
	}
}
