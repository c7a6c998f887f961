package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

func TestBudgetStopsARunThatThenResumes(t *testing.T) {
	t.Parallel()
	server, dir := &mock.Server{Answer: reader}, filepath.Join(t.TempDir(), "run")
	url := server.Start(t)
	in := func(dir string, more ...string) []string {
		return append([]string{"eval", "--suite", "builtin:mini", "--policy", "openai:m", "--base-url", url, "--shard", "0/30", "--condition", "mixed", "--jobs", "1", "--out", dir}, more...)
	}
	forecast := func() (trials, tokens int) {
		var said struct {
			Trials []any
			Total  struct {
				Tokens int `json:"prompt_tokens"`
			}
		}
		if err := json.Unmarshal(harness(t, in(dir, "--dry-run", "--format", "json")...), &said); err != nil {
			t.Fatal(err)
		}
		return len(said.Trials), said.Total.Tokens
	}
	planned, estimate := forecast()
	if _, err := os.Stat(dir); err == nil || len(server.Requests()) > 0 {
		t.Fatal("a dry run made a folder or a request")
	}
	if said := ends(t, 3, in(dir, "--token-budget", "20000")...); !strings.Contains(said, "the token budget is spent") {
		t.Fatal(said)
	}
	stored := strings.Count(readFile(t, filepath.Join(dir, "trials.jsonl")), "\n")
	if left, _ := forecast(); stored == 0 || left == 0 || stored+left != planned {
		t.Errorf("of %d trials, %d are stored and %d left", planned, stored, left)
	}
	if got, want := harness(t, in(dir)...), harness(t, in(t.TempDir())...); !bytes.Equal(got, want) {
		t.Errorf("resumed:\n%s\nin one go:\n%s", got, want)
	}
	// This model takes three turns, where the estimate has six.
	if spent := float64(planned) * *rows(t, "report", dir)[0].PromptTokens; float64(estimate) < spent || float64(estimate) > 5*spent {
		t.Errorf("estimated %d tokens, and spent %v", estimate, spent)
	}
}
