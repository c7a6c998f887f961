//go:build real

package main

import (
	"bytes"
	"os"
	"testing"
)

// TestRealModelServer needs the server that .ci/llama/serve starts.
func TestRealModelServer(t *testing.T) {
	url := os.Getenv("SMOLLM_URL")
	if url == "" {
		t.Fatal("SMOLLM_URL is not set")
	}
	dir := t.TempDir()
	got := rows(t, "eval", "--protocol", "385", "--policy", "openai:HuggingFaceTB/SmolLM2-135M-Instruct", "--base-url", url,
		"--skills", "../../shared/data/skills", "--condition", "mixed,router", "--max-tokens", "32", "--max-turns", "3",
		"--shard", "0/100", "--jobs", "1", "--out", dir)
	for _, row := range got {
		if row.Trials != 6 || row.Incomplete || *row.PromptTokens < 1000 || *row.CompletionTokens == 0 {
			t.Errorf("%s: %d trials, %d errors, %v tokens in", row.Condition, row.Trials, row.Errors, *row.PromptTokens)
		}
	}
	if transcript := harness(t, "show", dir); got[1].RouterTop1 == nil || !bytes.Contains(transcript, []byte("assistant, turn 1")) {
		t.Errorf("router %v; transcript:\n%s", got[1].RouterTop1, transcript)
	}
	t.Logf("\n%s", harness(t, "report", dir, "--wide"))
}

func TestWholeSuiteIsSound(t *testing.T) {
	harness(t, "tasks", "check", "--skills", "../../shared/data/skills")
	harness(t, "tasks", "check", "--suite", "builtin:mini", "--split", "validation")
}
