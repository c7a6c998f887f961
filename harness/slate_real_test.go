//go:build real

package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"skillslate/harness/author/slates"
	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/record"
)

func miniLM(t *testing.T) (embedder, reranker string) {
	return "openai:sentence-transformers/all-MiniLM-L6-v2@" + serverURL(t, "EMBED_URL"),
		"openai:cross-encoder/ms-marco-MiniLM-L6-v2@" + serverURL(t, "RERANK_URL")
}

func TestRealSlatesByEmbeddingAndReranking(t *testing.T) {
	embedder, reranker := miniLM(t)
	writer := "openai:w@" + (&mock.Server{Answer: scriptedWriter}).Start(t)
	for _, test := range []struct{ library, prompt, relevant string }{
		{"wshobson-agents", "Let shoppers pay by credit card on our site, with monthly subscriptions.", "stripe-integration"},
		// Far longer than either model's 512 tokens.
		{"superpowers", "A test fails and nobody knows why. Find the bug's cause before you fix it.\n" + strings.Repeat("FAIL unexpected error\n", 400), "systematic-debugging"},
	} {
		dir := t.TempDir()
		suite, built := filepath.Join(dir, "suite"), filepath.Join(dir, "slates")
		if err := errors.Join(os.MkdirAll(suite+"/task", 0o755), harborFiles(test.prompt).Save(suite+"/task")); err != nil {
			t.Fatal(err)
		}
		harness(t, "slate", "build", "--suite", suite, "--skills", "../../shared/data/skills/"+test.library, "--out", built,
			"--writer", writer, "--embedder", embedder, "--reranker", reranker)
		harness(t, "slate", "check", "--suite", suite, "--slates", built)
		var file slates.File
		data, err := os.ReadFile(built + "/tasks/suite/task/slate.json")
		if err != nil || json.Unmarshal(data, &file) != nil ||
			!slices.Contains(file.Skills, slates.ListedSkill{Offer: record.Offer{Skill: test.relevant, Category: record.Relevant}}) {
			t.Errorf("%s is not relevant: %v\n%v", test.relevant, err, file.Skills)
		}
	}
}

func TestRealRerankerChoosesAmongTheSiblings(t *testing.T) {
	_, reranker := miniLM(t)
	dir := t.TempDir()
	row := rows(t, "eval", "--suite", "builtin", "--protocol", "all", "--shard", "0/22", "--condition", "reranker", "--reranker", reranker, "--out", dir)[0]
	trials, err := os.ReadFile(filepath.Join(dir, "trials.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	siblings := 0
	for line := range strings.Lines(string(trials)) {
		var trial record.Trial
		if err := json.Unmarshal([]byte(line), &trial); err != nil || !slices.Equal(trial.Slate, []record.Offer{*trial.Routed}) {
			t.Fatalf("%v: %s", err, line)
		}
		if trial.Routed.Category == record.Oracle || trial.Routed.Category == record.Misleading {
			siblings++
		}
	}
	// By chance it would be 6 in 16.
	if row.Trials != 10 || row.Incomplete || *row.RouterTop1 == 0 || siblings < 8 {
		t.Errorf("%d trials, %d errors; the oracle in %v, and it or a sibling in %d", row.Trials, row.Errors, *row.RouterTop1, siblings)
	}
}
