package score

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/results/store"
)

var reads = map[rune]record.Read{
	'o': {Offer: record.Offer{Skill: "o", Category: record.Oracle}},
	'm': {Offer: record.Offer{Skill: "m", Category: record.Misleading}},
	'r': {Offer: record.Offer{Skill: "r", Category: record.Relevant}},
}

// folderOf writes a run's files itself, since a store would wait for the disk.
func folderOf(t *testing.T, run *record.Run, trials []record.Trial) *store.Folder {
	t.Helper()
	dir := t.TempDir()
	var lines []byte
	for _, trial := range trials {
		lines = fmt.Appendln(lines, record.JSON(trial))
	}
	written := errors.Join(os.WriteFile(filepath.Join(dir, "run.json"), []byte(record.JSON(run)), 0o644), os.WriteFile(filepath.Join(dir, "trials.jsonl"), lines, 0o644))
	folder, err := store.Open(dir)
	if err != nil || written != nil {
		t.Fatal(err, written)
	}
	return folder
}

// stored makes a run of one task for each string, whose words are its trials: P, F or E and then what was read, or - for one not run.
func stored(t *testing.T, tasks ...string) []*store.Folder {
	t.Helper()
	run := &record.Run{Format: 1, Shard: record.Shard{Count: 1}, Conditions: []string{"mixed"}, Policies: []record.Policy{{Name: "p"}}}
	for i, task := range tasks {
		run.Tasks = append(run.Tasks, record.TaskInfo{Benchmark: []string{"x", "y"}[min(i, 1)], Task: fmt.Sprint(i), Repeats: len(strings.Fields(task))})
	}
	var trials []record.Trial
	for i, task := range tasks {
		for repeat, word := range strings.Fields(task) {
			trial := record.Trial{
				Key:    record.Key{Policy: "p", Condition: "mixed", Benchmark: run.Tasks[i].Benchmark, Task: run.Tasks[i].Task, Repeat: repeat},
				Status: map[byte]record.Status{'P': record.Passed, 'F': record.Failed, 'E': record.Error}[word[0]],
			}
			for _, letter := range word[1:] {
				trial.Reads = append(trial.Reads, reads[letter])
			}
			if word != "-" {
				trials = append(trials, trial)
			}
		}
	}
	return []*store.Folder{folderOf(t, run, trials)}
}

func onlyRow(t *testing.T, tasks ...string) Row {
	t.Helper()
	tally, err := Load(stored(t, tasks...))
	if err != nil {
		t.Fatal(err)
	}
	return tally.Board().Rows[0]
}

func TestMetrics(t *testing.T) {
	r := onlyRow(t, "Po", "Poo Fom Fm F", "Fr Por P F Eo -")
	got := fmt.Sprintf("%d %d %d %v; %.3f %.3f %.3f; %.3f %.3f %.3f %.3f", r.Trials, r.Errors, r.Missing, r.Incomplete,
		*r.Success.Success, *r.Benchmarks["x"].Success, *r.Benchmarks["y"].Success,
		*r.OracleExposure, *r.MisleadingExposure, *r.CleanSingleOracle, *r.ReadsPerTrial)
	// Of nine graded trials four pass, four read the oracle, two a misleading skill, and two the oracle alone.
	if got != "10 1 1 true; 0.444 1.000 0.375; 0.444 0.222 0.222 0.889" || r.PassAt4 != nil {
		t.Error(got, r.PassAt4)
	}
	if r = onlyRow(t, "F F F P", "F F F F", "P P P P", "F F F F"); *r.PassAt4 != 0.5 || r.Incomplete {
		t.Error(*r.PassAt4, r.Incomplete)
	}
	if r = onlyRow(t, "E"); r.Success.Success != nil || r.Interval != nil || r.OracleExposure != nil {
		t.Errorf("an error was scored: %+v", r)
	}
}

func summed(t *testing.T, folders []*store.Folder) *Baseline {
	t.Helper()
	baseline, err := Summarise(folders)
	if err != nil {
		t.Fatal(err)
	}
	return baseline
}

func TestGate(t *testing.T) {
	// The first tasks have four trials, so the pooled figure differs from the mean over tasks.
	withBroken := func(n int) []*store.Folder {
		tasks := make([]string, 60)
		for i := range tasks {
			if tasks[i] = strings.Repeat("P ", 4-3*min(i/20, 1)); i < n {
				tasks[i] = strings.ReplaceAll(tasks[i], "P", "F")
			}
		}
		return stored(t, tasks...)
	}
	for _, test := range []struct {
		base, next int
		tolerance  float64
		regressed  bool
	}{{0, 0, 0, false}, {0, 1, 0, false}, {0, 15, 0, true}, {0, 15, 0.49, true}, {0, 15, 0.5, false}, {15, 0, 0, false}} {
		c, err := Compare(summed(t, withBroken(test.base)), summed(t, withBroken(test.next)), Gate{Tolerance: test.tolerance})
		if err != nil {
			t.Fatal(err)
		}
		if p := c.Pairs[0]; c.Regressed != test.regressed || len(p.Flips) != max(test.base, test.next) || p.Difference != float64(test.base-test.next)/30 {
			t.Errorf("%+v: %+v", test, p)
		}
	}
	for want, next := range map[string][]string{"1 errors": {"P E"}, "1 trials not run": {"P -"}, "repeats of x/0": {"P"}, "number of tasks": {"P P", "P"}} {
		if _, err := Compare(summed(t, stored(t, "P P")), summed(t, stored(t, next...)), Gate{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestAsPublishedErrorsAreFailures(t *testing.T) {
	folders := stored(t, "Po Eo F F")
	folders[0].Run.Settings.AsPublished = true
	tally, err := Load(folders)
	if err != nil {
		t.Fatal(err)
	}
	board := tally.Board()
	r := board.Rows[0]
	if got := fmt.Sprint(*r.Success.Success, *r.OracleExposure, r.Trials, r.Errors, r.Incomplete, board.Incomplete()); got != "0.25 0.5 4 1 false true" ||
		!strings.Contains(board.Title, "as published") || !strings.Contains(board.Notes[0], "1 errors, which are scored 0") {
		t.Error(got, board.Title, board.Notes)
	}
}
