//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"skillslate/bench/side"
)

// batchedSampling times decoding alone. llama.cpp gets the better of its two kinds of attention.
func batchedSampling(string) []row {
	j := newJob(3, sized(64), stretches(16, sized(32)))
	ours := side.Median(byUs(j, "sampling").Seconds)
	tokens, peer := float64(len(j.Sequences)*j.Reply), min(byLlama(j, "on"), byLlama(j, "off"))
	return []row{rateAgainst(fmt.Sprintf("sampling %d sequences, tokens/s; llama.cpp %s", len(j.Sequences), llamaCommit()), tokens/ours, tokens/peer, 1)}
}

// llamaCommit names the build, whose first line is like "version: 9222 (3c585b3)".
func llamaCommit() string {
	_, version, _ := strings.Cut(measure(exec.Command(llamaBench.path(), "--version")).stderr, "(")
	commit, _, _ := strings.Cut(version, ")")
	return commit
}

// byLlama returns the median time of decoding.
func byLlama(j side.Job, flashAttention string) float64 {
	count, prompt, n := len(j.Sequences), len(j.Sequences[0]), strconv.Itoa
	used := measure(exec.Command(llamaBench.path(), "--model", llamaModel.path(), "--threads", n(j.Cores), "--n-gpu-layers", "0",
		"--flash-attn", flashAttention, "--ctx-size", n(count*(prompt+j.Reply)), "--output-format", "jsonl",
		"-npp", n(prompt), "-ntg", n(j.Reply), "-npl", strings.Join(slices.Repeat([]string{n(count)}, 1+j.Steps), ",")))
	var times []float64
	for line := range strings.Lines(used.stdout) {
		var step struct {
			Seconds float64 `json:"t_tg"`
		}
		if json.Unmarshal([]byte(line), &step) == nil {
			times = append(times, step.Seconds)
		}
	}
	if len(times) != 1+j.Steps {
		log.Fatalf("%s did not give its times:\n%s%s", llamaBench.path(), used.stdout, used.stderr)
	}
	return side.Median(times[1:])
}
