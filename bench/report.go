//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
)

// reportSpeed times whole processes, in turns and with the file in the page cache.
func reportSpeed(scratch string) []row {
	dir, repeats := filepath.Join(scratch, "report"), 116
	if *small {
		repeats = 2
	}
	trials := writeLargeRun(playOnce(scratch), dir, repeats, false)
	ours, peer := inTurns([]string{"report", dir, "--format", "json"}, []string{"bench/testdata/report.py", filepath.Join(dir, "trials.jsonl")}, sameFigures)
	return []row{against(fmt.Sprintf("report on %d trials, s; json and NumPy", trials), ours, peer, 10)}
}

// largeRuns times what opens a run's transcripts, or all its trials at once, beside a run of a tenth the size.
func largeRuns(scratch string) (rows []row) {
	once, repeats := playOnce(scratch), 12
	if *small {
		repeats = 1
	}
	dir, out := filepath.Join(scratch, "large"), filepath.Join(scratch, "made")
	commands := []struct {
		name string
		args []string
	}{
		{"compare", []string{"compare", dir, dir}},
		{"show", []string{"show", dir}},
		{"report --html", []string{"report", dir, "--html", filepath.Join(out, "page.html")}},
		{"export parquet", []string{"export", "parquet", dir, "--out", filepath.Join(out, "trials.parquet")}},
		{"export chat", []string{"export", "chat", dir, "--status", "passed,failed", "--out", filepath.Join(out, "chats.jsonl")}},
		{"a finished eval", []string{"eval", "--suite", "builtin", "--protocol", "all", "--out", dir}},
	}
	timeAll := func(repeats int) (trials int, took []usage) {
		trials = writeLargeRun(once, dir, repeats, true)
		for _, c := range commands {
			if c.args[0] == "eval" {
				c.args = append(c.args, "--repeats", strconv.Itoa(repeats))
			}
			took = append(took, harness(c.args...))
			check(os.RemoveAll(out))
		}
		check(os.RemoveAll(dir))
		return trials, took
	}
	_, few := timeAll(repeats)
	trials, many := timeAll(10 * repeats)
	for i, c := range commands {
		name := fmt.Sprintf("%s on %d trials", c.name, trials)
		rows = append(rows,
			against(name+", s; 12 times a tenth of them", many[i].seconds, 12*few[i].seconds, 1),
			against(name+", MB; the ceiling", many[i].megabytes, 500, 1))
	}
	return rows
}

// playOnce returns a real run of the built-in suite.
func playOnce(scratch string) *store.Folder {
	dir := filepath.Join(scratch, "once")
	harness("eval", "--suite", "builtin", "--protocol", "all", "--out", dir)
	once, err := store.Open(dir)
	check(err)
	return once
}

// writeLargeRun repeats the trials of a real run, in the order that eval has them, with the outcomes and counts of a model that varies.
func writeLargeRun(once *store.Folder, dir string, repeats int, withTranscripts bool) (count int) {
	run := *once.Run
	run.Tasks = nil
	for _, task := range once.Run.Tasks {
		task.Repeats = repeats
		run.Tasks = append(run.Tasks, task)
	}
	large, err := store.Begin(dir, &run)
	check(err)
	random := rand.New(rand.NewPCG(1, 1))
	for original, err := range once.Trials() {
		if err == nil && withTranscripts {
			original.Messages, err = once.Transcript(original)
		}
		check(err)
		for repeat := range repeats {
			trial := original
			trial.Repeat, trial.Tokens.Prompt, trial.Tokens.Completion = repeat, 5000+random.IntN(50_000), random.IntN(3000)
			if random.IntN(5) == 0 {
				trial.Status, trial.Reward, trial.Detail = record.Passed, new(1.0), ""
			}
			check(large.Append(trial))
			count++
		}
	}
	check(large.Close())
	return count
}

func sameFigures(ours, peers string) {
	var our, peer score.Board
	check(json.Unmarshal([]byte(ours), &our))
	check(json.Unmarshal([]byte(peers), &peer))
	for _, a := range our.Rows {
		b := peer.Rows[slices.IndexFunc(peer.Rows, func(r score.Row) bool { return r.Condition == a.Condition })]
		if a.Trials != b.Trials || *a.Success.Success != *b.Success.Success || *a.CleanSingleOracle != *b.CleanSingleOracle ||
			!*small && math.Abs(a.Interval[0]-b.Interval[0]) > 0.01 {
			log.Fatalf("the tables differ under %s:\n%s\n%s", a.Condition, ours, peers)
		}
	}
}
