//go:build linux

package main

import (
	"log"
	"os"
	"slices"
	"strings"
)

// A group is rows that are measured together.
type group struct {
	name  string
	run   func(scratch string) []row
	needs []peerFile
}

// Those that measure memory come first, while this process is small: a child starts with its parent's peak.
var groups = []group{
	{"start", startUp, nil},
	{"default", defaultTable, nil},
	{"scale", scaling, nil},
	{"large", largeRuns, nil},
	{"waiting", waiting, nil},
	{"long", longTrajectory, nil},
	{"grpo", grpoStep, []peerFile{python}},
	{"sft", sftStep, []peerFile{python}},
	{"curriculum", curriculumCost, nil},
	{"product", matrixProduct, []peerFile{python}},
	{"qwen", qwenSteps, []peerFile{python}},
	{"recurrent", recurrentScaling, nil},
	{"sampling", batchedSampling, []peerFile{llamaBench, llamaModel}},
	{"trials", trialCost, nil},
	{"files", largeFiles, nil},
	{"report", reportSpeed, []peerFile{python}},
	{"page", reportPage, nil},
	{"search", skillSearch, []peerFile{python}},
	{"render", rendering, []peerFile{python}},
	{"evolve", feedbackSpeed, nil},
	{"peers", trialRates, []peerFile{harborPython}},
}

// A peerFile is found through a variable.
type peerFile struct{ variable, what string }

var (
	python     = peerFile{"PEER_PYTHON", "the python of an environment that has had `pip install -r bench/testdata/requirements.txt`"}
	llamaBench = peerFile{"LLAMA_BENCH", "llama-batched-bench, built for this processor in llama.cpp's source: " +
		"`cmake -B build && cmake --build build --target llama-batched-bench`"}
	llamaModel = peerFile{"LLAMA_GGUF", "what llama.cpp's `convert_hf_to_gguf.py --outtype f16` makes of " + modelName}
)

func (f peerFile) path() string { return os.Getenv(f.variable) }

// choose returns the named groups, or all, from a first one if that is given, once it has found their peers.
func choose(names []string, first string) (chosen []group) {
	var known []string
	for _, g := range groups {
		known = append(known, g.name)
		if (len(names) == 0 || slices.Contains(names, g.name)) && (first == "" || slices.Contains(known, first)) {
			chosen = append(chosen, g)
		}
	}
	for _, name := range append(names, first) {
		if name != "" && !slices.Contains(known, name) {
			log.Fatalf("no group %q: use %s", name, strings.Join(known, ", "))
		}
	}
	for _, g := range chosen {
		for _, f := range g.needs {
			if _, err := os.Stat(f.path()); err != nil {
				log.Fatalf("the group %s needs $%s to be the path of %s", g.name, f.variable, f.what)
			}
		}
	}
	return chosen
}

func (g group) measure() []row {
	scratch, err := os.MkdirTemp("", "bench")
	check(err)
	defer func() { check(os.RemoveAll(scratch)) }()
	return g.run(scratch)
}
