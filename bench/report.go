//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"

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
	trials := writeLargeRun(dir, repeats)
	ours, peer := inTurns([]string{"report", dir, "--format", "json"}, []string{"bench/testdata/report.py", filepath.Join(dir, "trials.jsonl")}, sameFigures)
	return []row{against(fmt.Sprintf("report on %d trials, s; json and NumPy", trials), ours, peer, 10)}
}

// writeLargeRun repeats the trials of a real run, in the order that eval has them, with the outcomes and counts of a model that varies.
func writeLargeRun(dir string, repeats int) (count int) {
	harness("eval", "--suite", "builtin", "--protocol", "all", "--out", dir+"-once")
	once, err := store.Open(dir + "-once")
	check(err)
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
