//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"time"

	"skillslate/bench/side"
	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/score"
	"skillslate/results/store"
)

func feedbackSpeed(scratch string) []row { return append(logSplitting(scratch), feedbackRun(scratch)) }

// writeLog makes conversations of four turns. A third of their labels are of each kind, and one conversation in fifty repeats the one before.
func writeLog(scratch string, records int) string {
	const turns, format = 4, `{"id":"c%d-%d","conversation":"c%[1]d","history":[%[3]s],"request":%q,"answer":%q,"next":"I see.","label":%q}` + "\n"
	path := filepath.Join(scratch, fmt.Sprint(records, ".jsonl"))
	check(store.WriteWhole(path, func(w io.Writer) (err error) {
		for i := 0; i < records && err == nil; i++ {
			conversation, history := i/turns, ""
			n := i - turns*(conversation%50/49)
			if i%turns > 0 {
				history = fmt.Sprintf(`{"role":"user","content":"My ads cost too much in week %d."},{"role":"assistant","content":"Which ones?"}`, n-1)
			}
			_, err = fmt.Fprintf(w, format, conversation, i%turns, history, fmt.Sprintf("What should I do about campaign %d?", n),
				"Lower its daily budget, and look again on Friday.", []string{"resolved", "unresolved", "ambiguous"}[n%3])
		}
		return err
	}))
	return path
}

// logSplitting times a dry run, which reads, cleans, splits and balances.
func logSplitting(scratch string) []row {
	records := 1_000_000
	if *small {
		records = 10_000
	}
	median := func(records int) (seconds, megabytes float64) {
		var times []float64
		for log := writeLog(scratch, records); len(times) < 3; {
			run := harness("evolve", "feedback", "--data", log, "--dry-run")
			times, megabytes = append(times, run.seconds), run.megabytes
		}
		return side.Median(times), megabytes
	}
	few, _ := median(records / 10)
	many, megabytes := median(records)
	name := fmt.Sprintf("cleaning and splitting %d records", records)
	return []row{against(name+", s; 12 times a tenth of them", many, 12*few, 1), alone(name+", MB", megabytes)}
}

// feedbackRun times a whole run, on a log of ConTurE's size, whose every proposal is new and so is scored.
// The ideal has all the jobs busy from start to end, and makes no probes.
func feedbackRun(scratch string) row {
	const jobs = 8
	latency := 100 * time.Millisecond
	if *small {
		latency /= 10
	}
	var requests atomic.Int64
	server := httptest.NewServer(&mock.Server{Answer: func(mock.Request) mock.Reply {
		time.Sleep(latency)
		return mock.Say(fmt.Sprintf(`{"label": "resolved", "confidence": 1, "edits": [{"op": "append", "content": "Rule %d."}]}`, requests.Add(1)))
	}})
	defer server.Close()
	run := harness("evolve", "feedback", "--data", writeLog(scratch, 1000), "--policy", "openai:m@"+server.URL+"/v1",
		"--jobs", fmt.Sprint(jobs), "--format", "json", "--out", filepath.Join(scratch, "feedback"))
	var e score.Evolution
	check(json.Unmarshal([]byte(run.stdout), &e))
	ideal := float64(e.Result.Calls) * latency.Seconds() / jobs
	return against(fmt.Sprintf("evolve feedback, %d calls of %v, %d at once, s; 1.1 times the ideal", e.Result.Calls, latency, jobs), run.seconds, 1.1*ideal, 1)
}
