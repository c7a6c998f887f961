package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"skillslate/results/score"
)

func harness(t *testing.T, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "harness", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("harness %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return out
}

func rows(t *testing.T, args ...string) []score.Row {
	t.Helper()
	var board score.Board
	if err := json.Unmarshal(harness(t, append(args, "--format", "json")...), &board); err != nil {
		t.Fatal(err)
	}
	return board.Rows
}

func TestReadmeShowsWhatTheFirstCommandPrints(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	table, _, _ := bytes.Cut(harness(t, "eval", "--protocol", "385", "--out", dir), []byte("\nTrials that read")) // the table of success alone
	if !bytes.Contains(bytes.ReplaceAll(readme, []byte("\r"), nil), table) {
		t.Errorf("README.md does not have:\n%s", table)
	}
	var players []string
	for _, row := range rows(t, "report", dir) {
		if players = append(players, row.Policy+" "+row.Condition); row.Trials != 385 || row.Incomplete {
			t.Errorf("%s under %s has %d trials and %d errors", row.Policy, row.Condition, row.Trials, row.Errors)
		}
	}
	want := []string{"builtin:sft mixed", "builtin:sft read-one", "builtin:sft router", "builtin:sft oracle", "builtin:outcome mixed", "builtin:skillgate mixed"}
	if !slices.Equal(players, want) {
		t.Error(players)
	}
}

func TestSkillsHelpAndTheRightOneHelpsMost(t *testing.T) {
	t.Parallel()
	got := rows(t, "eval", "--suite", "builtin", "--protocol", "all", "--condition", "no-skill,mixed,oracle", "--out", t.TempDir())
	if none, mixed, oracle := *got[0].Success.Success, *got[1].Success.Success, *got[2].Success.Success; oracle <= mixed || mixed <= none {
		t.Errorf("oracle %v, mixed %v, no skill %v", oracle, mixed, none)
	}
}

func TestSolutionPassesAllAndNopNone(t *testing.T) {
	t.Parallel()
	for _, suite := range []string{"builtin", "builtin:mini"} {
		got := rows(t, "eval", "--protocol", "all", "--suite", suite, "--condition", "mixed",
			"--policy", "builtin:solution", "--policy", "builtin:nop", "--out", t.TempDir())
		if *got[0].Success.Success != 1 || *got[0].CleanSingleOracle != 1 || *got[1].Success.Success != 0 || got[0].Trials != 217 {
			t.Errorf("%s: %v and %v", suite, *got[0].Success.Success, *got[1].Success.Success)
		}
	}
}

// Every mini task is an easy one, so the text of its oracle must be enough.
func TestFillingInTheOracleSolvesMini(t *testing.T) {
	t.Parallel()
	got := rows(t, "eval", "--protocol", "280", "--suite", "builtin:mini", "--policy", "builtin:lexical", "--condition", "oracle", "--out", t.TempDir())[0]
	if *got.Success.Success != 1 || *got.PassAt4 != 1 || got.Trials != 280 {
		t.Errorf("%v of %d", *got.Success.Success, got.Trials)
	}
}

// stopEarly starts a run, signals it once it has stored more trials, and returns its exit status.
func stopEarly(t *testing.T, signal os.Signal, dir string, args []string) int {
	t.Helper()
	stored := func() int {
		data, _ := os.ReadFile(filepath.Join(dir, "trials.jsonl")) // it may not be there yet
		return bytes.Count(data, []byte("\n"))
	}
	before, cmd := stored(), exec.CommandContext(t.Context(), "harness", args...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan string)
	go func() { ended <- fmt.Sprint(cmd.Wait()) }()
	for stored() < before+10 {
		select {
		case err := <-ended:
			t.Fatalf("the run ended by itself: %v", err)
		case <-time.After(time.Millisecond):
		}
	}
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	<-ended
	return cmd.ProcessState.ExitCode()
}

func TestTableIsTheSameHoweverItWasRun(t *testing.T) {
	t.Parallel()
	in := func(dir string, more ...string) []string {
		return append([]string{"eval", "--suite", "builtin", "--protocol", "280", "--condition", "router", "--wide", "--out", dir}, more...)
	}
	want := harness(t, in(t.TempDir(), "--jobs", "1")...)

	killed := t.TempDir()
	for range 3 {
		stopEarly(t, os.Kill, killed, in(killed))
	}
	if runtime.GOOS != "windows" {
		if status := stopEarly(t, os.Interrupt, killed, in(killed)); status != 3 {
			t.Errorf("Ctrl-C gives status %d", status)
		}
	}
	shards := t.TempDir()
	for _, shard := range []string{"0/3", "1/3", "2/3"} {
		harness(t, in(filepath.Join(shards, shard[:1]), "--shard", shard, "--jobs", "8")...)
	}
	for how, got := range map[string][]byte{"resumed": harness(t, in(killed)...), "shards of 8 jobs": harness(t, "report", shards, "--wide")} {
		if !bytes.Equal(got, want) {
			t.Errorf("%s:\n%s\nwith one job:\n%s", how, got, want)
		}
	}
	if trials, _ := os.ReadFile(filepath.Join(killed, "trials.jsonl")); bytes.Count(trials, []byte("\n")) != 280 {
		t.Errorf("the resumed run has %d trials", bytes.Count(trials, []byte("\n")))
	}
}

func TestEvalRefusesWhatIsPastItsLimits(t *testing.T) {
	t.Parallel()
	prompt := filepath.Join(t.TempDir(), "prompt.txt")
	writeFile(t, prompt, strings.Repeat("a", 1<<20+1))
	for flag, want := range map[string]string{"--jobs=4097": "to 4096", "--repeats=1001": "to 1000", "--max-turns=10001": "to 10000", "--prompt=" + prompt: "prompt.txt: "} {
		if said := ends(t, 2, "eval", "--suite", "builtin:mini", "--policy", "builtin:nop", "--dry-run", flag); !strings.Contains(said, want) {
			t.Errorf("%s: %s", flag, said)
		}
	}
}
