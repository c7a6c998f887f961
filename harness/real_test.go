//go:build real

package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"skillslate/trainer/credit"
)

// serverURL returns the address of a server that .ci/run starts.
func serverURL(t *testing.T, variable string) string {
	t.Helper()
	url := os.Getenv(variable)
	if url == "" {
		t.Fatal(variable, "is not set")
	}
	return url
}

// This Ollama has a context of 1,024 tokens, which no prompt with a slate fits.
func TestRealOllamaIsCaughtDroppingText(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "harness", "eval", "--policy", "openai:smollm2", "--base-url", serverURL(t, "OLLAMA_URL"),
		"--tools", "text", "--max-tokens", "32", "--shard", "0/217", "--out", t.TempDir()).CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("silently drops part of the prompt")) || bytes.Contains(out, []byte("overall")) {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestRealModelServer(t *testing.T) {
	url, dir := serverURL(t, "LLAMA_URL"), t.TempDir()
	got := rows(t, "eval", "--protocol", "385", "--policy", "openai:HuggingFaceTB/SmolLM2-135M-Instruct", "--base-url", url,
		"--skills", "../../shared/data/skills", "--condition", "mixed,router", "--max-tokens", "16", "--max-turns", "3",
		"--shard", "180/217", "--jobs", "1", "--out", dir)
	for _, row := range got {
		if row.Trials != 4 || row.Incomplete || *row.PromptTokens < 1000 || *row.CompletionTokens == 0 {
			t.Errorf("%s: %d trials, %d errors, %v tokens in", row.Condition, row.Trials, row.Errors, *row.PromptTokens)
		}
	}
	if transcript := harness(t, "show", dir); got[1].RouterTop1 == nil || !bytes.Contains(transcript, []byte("assistant, turn 1")) {
		t.Errorf("router %v; transcript:\n%s", got[1].RouterTop1, transcript)
	}
	t.Logf("\n%s", harness(t, "report", dir, "--wide"))
}

func TestRealSuiteIsSound(t *testing.T) {
	harness(t, "tasks", "check", "--skills", "../../shared/data/skills")
	harness(t, "tasks", "check", "--suite", "builtin:mini", "--split", "validation")
}

// The expected files were computed by the SkillGate authors' own code.
func TestRealCreditVectors(t *testing.T) {
	answers, _ := filepath.Glob("../../shared/data/credit/*.*.jsonl") // the pattern is well formed
	if len(answers) != 18 {
		t.Fatalf("%d answer files", len(answers))
	}
	numbers := func(lines []byte) (all []float64) {
		for line := range bytes.Lines(lines) {
			var c credit.Credit
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			all = slices.Concat(all, []float64{c.TaskAdvantage}, c.TaskWeight, c.SelectorWeight, c.SelectorAdvantage)
		}
		return all
	}
	for _, answer := range answers {
		parts := strings.Split(filepath.Base(answer), ".")
		got := harness(t, "credit", "--method", parts[1], filepath.Join(filepath.Dir(answer), parts[0]+".jsonl"))
		want, err := os.ReadFile(answer)
		if err != nil || !slices.EqualFunc(numbers(got), numbers(want), func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Errorf("%s: %v\n%.600s", answer, err, got)
		}
	}
}
