//go:build linux

package main

import (
	"bytes"
	"log"
	"os/exec"
	"syscall"
	"time"

	"skillslate/bench/side"
)

const harnessPath = "bin/harness"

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
