//go:build linux

// Bench times the harness beside bare bash, and against its own scale. Run it with `make bench`, on a quiet machine.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"skillslate/results/table"
)

const harnessPath = "bin/harness"

// A row holds our figure to another. The ratio is peer over ours, so higher is better.
type row struct {
	Name   string  `json:"name"`
	Ours   float64 `json:"ours"`
	Peer   float64 `json:"peer,omitempty"`
	Ratio  float64 `json:"ratio,omitempty"`
	Target float64 `json:"target,omitempty"`
}

func against(name string, ours, peer, target float64) row {
	return row{name, ours, peer, peer / ours, target}
}

func (r row) missed() bool { return r.Ratio < r.Target }

func main() {
	scratch, err := os.MkdirTemp("", "bench")
	check(err)
	// A cache of its own, so that the first start is a cold one.
	check(os.Setenv("XDG_CACHE_HOME", scratch))
	// Memory comes first, while this process is small: a child starts with its parent's peak.
	rows := slices.Concat(startUp(), scaling(scratch), trialCost(scratch), largeFiles(scratch))
	check(os.RemoveAll(scratch))

	grid := table.Grid{Head: []string{"measure", "verdict", "ours", "peer or limit", "ratio", "target"}, Labels: 2}
	for _, r := range rows {
		verdict := ""
		if r.missed() {
			verdict = "MISSED"
		} else if r.Target > 0 {
			verdict = "met"
		}
		grid.Rows = append(grid.Rows, []string{r.Name, verdict, number(r.Ours), number(r.Peer), number(r.Ratio), number(r.Target)})
	}
	var results bytes.Buffer
	document := table.Document{Grids: []table.Grid{grid}, Value: rows}
	check(document.Write(os.Stdout, table.Terminal))
	check(document.Write(&results, table.JSON))
	check(os.WriteFile("bench/results.json", results.Bytes(), 0o644))
	if slices.ContainsFunc(rows, row.missed) {
		os.Exit(1)
	}
}

func number(value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", value)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A usage is what one command took.
type usage struct {
	seconds, megabytes float64
	stdout, stderr     string
}

func measure(cmd *exec.Cmd) usage {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	started := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%.300s: %v\n%s", cmd, err, &stderr)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	return usage{time.Since(started).Seconds(), peak, stdout.String(), stderr.String()}
}

func harness(args ...string) usage { return measure(exec.Command(harnessPath, args...)) }

func startUp() []row {
	cold, warm := harness("sandbox", "exec", "true"), harness("sandbox", "exec", "true")
	return []row{
		{Name: "first start ever, s", Ours: cold.seconds}, {Name: "first start ever, MB", Ours: cold.megabytes},
		{Name: "start, s", Ours: warm.seconds}, {Name: "start, MB", Ours: warm.megabytes},
	}
}

func scaling(scratch string) []row {
	run := func(repeats string) usage {
		return harness("eval", "--suite", "builtin", "--protocol", "all", "--repeats", repeats, "--out", scratch+"/repeats"+repeats)
	}
	small, large := run("2"), run("20")
	return []row{
		against("17,360 trials, s; 11 times 1,736", large.seconds, 11*small.seconds, 1),
		against("17,360 trials, MB; 1.5 times 1,736", large.megabytes, 1.5*small.megabytes, 1),
		against("17,360 trials, MB; the ceiling", large.megabytes, 500, 1),
	}
}
