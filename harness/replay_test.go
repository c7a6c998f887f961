package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestReplayConfirmsAModelAndCatchesChanges(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	harness(t, "eval", "--policy", "builtin:skillgate", "--protocol", "280", "--shard", "30/70", "--condition", "oracle,router", "--reshuffle", "--out", dir)
	if said := ends(t, 0, "replay", dir); !strings.Contains(said, "8 confirmed, 0 different") || strings.Contains(said, "incomplete") {
		t.Fatal(said)
	}
	// Each change is to a trial of its own, so that one replay shows them all.
	change := func(file, trial, pattern, replacement string) {
		path := filepath.Join(dir, file)
		line := regexp.MustCompile(`"condition":"oracle".*?"repeat":` + trial + `,.*`)
		before := readFile(t, path)
		after := line.ReplaceAllStringFunc(before, func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, replacement) })
		if writeFile(t, path, after); after == before {
			t.Fatalf("repeat %s has no %s", trial, pattern)
		}
	}
	change("trials.jsonl", "0", `"reward":\d`, `"reward":0.5`)
	change("trials.jsonl", "1", `"reads":\[.+?\]`, `"reads":[]`)
	change("transcripts.jsonl", "2", `command(\\*": ?\\*"|>)`, `command${1}echo new; `)
	change("transcripts.jsonl", "3", `command(\\*": ?\\*"|>)`, `command${1}true; `)
	trials := filepath.Join(dir, "trials.jsonl")
	writeFile(t, trials, regexp.MustCompile(`.*"condition":"router".*?"repeat":0,.*\n`).ReplaceAllString(readFile(t, trials), ""))
	said := ends(t, 1, "replay", dir)
	for _, want := range []string{
		`3 confirmed, 4 different`, `/0: reward: recorded 0.5, replayed \d\n`, `/1: reads: recorded \[\], replayed \[".* \(oracle\) in turn 1`,
		`/2: .*turn 2`, `/3: .*transcript: it has been changed`, `no record of 1 of its trials`,
	} {
		if !regexp.MustCompile(want).MatchString(said) {
			t.Errorf("no %s in:\n%s", want, said)
		}
	}
}
