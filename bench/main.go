//go:build linux

// Bench times the harness and the trainer beside their peers. Run it with `make bench`, on a quiet machine.
// `go run ./bench GROUP...` measures only those groups, and keeps the others' rows in bench/results.json.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"skillslate/bench/side"
	"skillslate/results/table"
)

const harnessPath = "bin/harness"

// A row holds our figure to another. A higher ratio is better.
type row struct {
	Group  string  `json:"group"`
	Name   string  `json:"name"`
	Ours   float64 `json:"ours"`
	Peer   float64 `json:"peer,omitempty"`
	Ratio  float64 `json:"ratio,omitempty"`
	Target float64 `json:"target,omitempty"`
}

// against compares costs, and rateAgainst speeds.
func against(name string, ours, peer, target float64) row {
	return row{Name: name, Ours: ours, Peer: peer, Ratio: peer / ours, Target: target}
}

func rateAgainst(name string, ours, peer, target float64) row {
	return row{Name: name, Ours: ours, Peer: peer, Ratio: ours / peer, Target: target}
}

func (r row) missed() bool { return r.Ratio < r.Target }

var (
	small   = flag.Bool("small", false, "give the trainer's groups a few tokens, to see that they run, and save nothing")
	ourSide = flag.String("side", "", "be the child process that does our side of this job, which is on standard input")
)

func main() {
	if flag.Parse(); *ourSide != "" {
		doOurSide(*ourSide)
		return
	}
	chosen := choose(flag.Args())
	scratch, err := os.MkdirTemp("", "bench")
	check(err)
	// A cache of its own, so that the first start is a cold one.
	check(os.Setenv("XDG_CACHE_HOME", scratch))
	var rows []row
	for _, g := range chosen {
		for _, r := range g.run(scratch) {
			r.Group = g.name
			rows = append(rows, r)
		}
	}
	check(os.RemoveAll(scratch))
	if show(rows); *small {
		return
	}
	if save(rows); slices.ContainsFunc(rows, row.missed) {
		os.Exit(1)
	}
}

func show(rows []row) {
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
	check(table.Document{Grids: []table.Grid{grid}}.Write(os.Stdout, table.Terminal))
}

func number(value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", value)
}

var check = side.Check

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
	return usage{time.Since(started).Seconds(), peakMegabytes(cmd), stdout.String(), stderr.String()}
}

func peakMegabytes(ended *exec.Cmd) float64 {
	return float64(ended.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

func harness(args ...string) usage { return measure(exec.Command(harnessPath, args...)) }

// inTurns times the harness and a peer's script by turns, has agree check each pair of outputs, and returns the median seconds.
func inTurns(args, script []string, agree func(ours, peers string)) (ours, peer float64) {
	const rounds = 7
	var ourTimes, peerTimes []float64
	for range rounds {
		our, theirs := harness(args...), measure(exec.Command(python.path(), script...))
		agree(our.stdout, theirs.stdout)
		ourTimes, peerTimes = append(ourTimes, our.seconds), append(peerTimes, theirs.seconds)
	}
	return side.Median(ourTimes), side.Median(peerTimes)
}

func startUp(string) []row {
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
	few, many := run("2"), run("20")
	return []row{
		against("17,360 trials, s; 11 times 1,736", many.seconds, 11*few.seconds, 1),
		against("17,360 trials, MB; 1.5 times 1,736", many.megabytes, 1.5*few.megabytes, 1),
		against("17,360 trials, MB; the ceiling", many.megabytes, 500, 1),
	}
}
