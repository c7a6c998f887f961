package main

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Each folder of testdata/stored was written by a release, and is never written again.
func TestWhatAReleaseStoredStillOpens(t *testing.T) {
	t.Parallel()
	releases, err := filepath.Glob("testdata/stored/*")
	if err != nil || len(releases) == 0 {
		t.Fatal(releases, err)
	}
	for _, release := range releases {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(release)); err != nil {
			t.Fatal(err)
		}
		in := func(name string) string { return filepath.Join(dir, name) }
		hasColumns(t, in("eval.csv"), harness(t, "report", in("eval"), "--format", "csv"))
		hasColumns(t, in("train.csv"), harness(t, "audit", in("train"), "--format", "csv"))
		harness(t, "show", in("eval"), "mixed/passed")
		harness(t, "export", "atif", in("eval"), "--out", in("atif"))
		resumeWithThisSandbox(t, in("eval"))
		hasColumns(t, in("eval.csv"), harness(t, "report", in("eval"), "--format", "csv"))

		// This run was interrupted. Each line has its own timing, so one that is written again differs.
		before, _ := os.ReadFile(in("sft/steps.jsonl"))
		harness(t, "sft", "--data", in("chats.jsonl"), "--lora", "1", "--steps", "60", "--rate", "1e-3", "--out", in("sft"))
		after, _ := os.ReadFile(in("sft/steps.jsonl"))
		if len(before) == 0 || !bytes.HasPrefix(after, before) || bytes.Count(after, []byte("\n")) != 60 {
			t.Errorf("%s: the checkpoint was not resumed:\n%s", release, after)
		}
		harness(t, "eval", "--policy", in("sft/model"), "--shard", "0/200", "--condition", "oracle", "--out", in("scored"))
	}
}

var sandboxAdvice = regexp.MustCompile(`replace (".+") by (".+") in (.+)`)

// resumeWithThisSandbox drops a stored run's later trials, and runs them again, after the step that a refusal names.
func resumeWithThisSandbox(t *testing.T, dir string) {
	t.Helper()
	rewrite := func(path string, change func(string) string) {
		if err := os.WriteFile(path, []byte(change(readFile(t, path))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	rewrite(filepath.Join(dir, "trials.jsonl"), func(lines string) string { return lines[:strings.Index(lines, "\n")+1] })
	args := strings.Fields("eval --suite builtin:mini --policy builtin:solution --policy builtin:lexical --condition mixed --shard 0/100 --out")
	args = append(args, dir)
	said, _ := exec.CommandContext(t.Context(), "harness", args...).CombinedOutput() // it is refused if the sandbox has changed
	if step := sandboxAdvice.FindStringSubmatch(string(said)); step != nil {
		rewrite(step[3], strings.NewReplacer(step[1], step[2]).Replace)
	}
	harness(t, args...)
}

// hasColumns checks that a table has each column of a stored one. It may have more.
func hasColumns(t *testing.T, path string, printed []byte) {
	t.Helper()
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got := columns(t, printed)
	for name, want := range columns(t, stored) {
		if !slices.EqualFunc(got[name], want, sameCell) {
			t.Errorf("%s: %s is %q, and was %q", filepath.Base(path), name, got[name], want)
		}
	}
}

// sameCell allows for the last digits of an interval, which differ on a processor where Go fuses multiplying and adding.
func sameCell(a, b string) bool {
	x, xErr := strconv.ParseFloat(a, 64)
	y, yErr := strconv.ParseFloat(b, 64)
	return a == b || xErr == nil && yErr == nil && math.Abs(x-y) < 1e-12
}

func columns(t *testing.T, table []byte) map[string][]string {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(table)).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%v in\n%s", err, table)
	}
	byName := map[string][]string{}
	for _, row := range rows[1:] {
		for i, cell := range row {
			byName[rows[0][i]] = append(byName[rows[0][i]], cell)
		}
	}
	return byName
}
