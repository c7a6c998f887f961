//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"os"
	"slices"
	"strings"

	"skillslate/results/table"
)

const resultsPath = "bench/results.json"

// A group is rows that are measured together.
type group struct {
	name  string
	run   func(scratch string) []row
	needs []peerFile
}

// Those that measure memory come first, while this process is small: a child starts with its parent's peak.
var groups = []group{
	{"start", startUp, nil},
	{"scale", scaling, nil},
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

// choose returns the named groups, or all, once it has found their peers.
func choose(names []string) (chosen []group) {
	var known []string
	for _, g := range groups {
		if known = append(known, g.name); len(names) == 0 || slices.Contains(names, g.name) {
			chosen = append(chosen, g)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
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

// save replaces the stored rows of the groups that were measured.
func save(measured []row) {
	var stored, merged []row
	if data, err := os.ReadFile(resultsPath); !errors.Is(err, fs.ErrNotExist) {
		check(err)
		check(json.Unmarshal(data, &stored))
	}
	for _, g := range groups {
		own := g.among(measured)
		if len(own) == 0 {
			own = g.among(stored)
		}
		merged = append(merged, own...)
	}
	var results bytes.Buffer
	check(table.Document{Value: merged}.Write(&results, table.JSON))
	check(os.WriteFile(resultsPath, results.Bytes(), 0o644))
}

func (g group) among(rows []row) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.Group != g.name })
}
