// Package swe runs the records of SWE-bench and SWE-Gym: an issue, a repository's image, and two lists of tests.
package swe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"skillslate/tasks"
	"skillslate/tasks/dataset"
)

// Benchmark is the name of these tasks' column.
const Benchmark = "swe"

// Limits are the protocol's for these tasks.
var Limits = tasks.Limits{Turns: 30, Time: 850 * time.Second, MaxTokens: 4096, CallsPerTurn: 3, ResultChars: 8000}

const workdir = "/testbed"

// A Record is one instance, as the data sets have it.
type Record struct {
	ID         string       `json:"instance_id"`
	Repo       string       `json:"repo"`
	Version    dataset.Text `json:"version"`
	BaseCommit string       `json:"base_commit"`
	Problem    string       `json:"problem_statement"`
	Patch      string       `json:"patch"`
	TestPatch  string       `json:"test_patch"`
	FailToPass testList     `json:"FAIL_TO_PASS"`
	PassToPass testList     `json:"PASS_TO_PASS"`

	// Records since SWE-bench 5 say for themselves how they are run.
	Image      string `json:"image"`
	EvalScript string `json:"eval_script"`
	LogParser  string `json:"log_parser"`
	EvalType   string `json:"eval_type"`
}

// A testList is a list in SWE-Gym, and a string that holds one in SWE-bench.
type testList []string

func (l *testList) UnmarshalJSON(data []byte) error {
	var text string
	if data[0] == '"' && json.Unmarshal(data, &text) == nil {
		data = []byte(cmp.Or(text, "null"))
	}
	if json.Unmarshal(data, (*[]string)(l)) != nil {
		return fmt.Errorf("FAIL_TO_PASS and PASS_TO_PASS must be lists of tests, not %.60s", data)
	}
	return nil
}

// files returns the file itself, or a folder's, which a download from the hub has under data/.
func files(path string) []string {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && dataset.Named(path) {
		return []string{path}
	}
	for _, dir := range []string{filepath.Join(path, "data"), path} {
		entries, _ := os.ReadDir(dir) // what cannot be listed has none
		var found []string
		for _, entry := range entries {
			if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && dataset.Named(entry.Name()) {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// Holds reports whether a path is a Parquet or JSONL file, or a folder of them.
func Holds(path string) bool { return files(path) != nil }

// Read returns the records of a file or a folder.
func Read(path string) ([]*Record, error) {
	var records []*Record
	seen := map[string]bool{}
	for _, file := range files(path) {
		err := dataset.Each(file, func(r Record) error {
			if seen[r.ID] {
				return fmt.Errorf("%s is there twice", r.ID)
			}
			records, seen[r.ID] = append(records, &r), true
			return r.check()
		})
		if err != nil {
			return nil, err
		}
	}
	if len(records) == 0 {
		return nil, fmt.Errorf("%s has no SWE records", path)
	}
	return records, nil
}

func (r *Record) check() error {
	switch {
	case r.ID == "":
		return errors.New("not a SWE record: it has no instance_id")
	case r.Problem == "":
		return fmt.Errorf("%s has no problem_statement", r.ID)
	}
	return nil
}

// Load returns a task for each record of a file or a folder.
func Load(path string) ([]*tasks.Task, error) {
	records, err := Read(path)
	all := make([]*tasks.Task, len(records))
	for i, record := range records {
		all[i] = record.Task(Options{})
	}
	return all, err
}

// Options change how a record is run.
type Options struct {
	// AsPublished does as the SkillGate paper did: the agent has the network, and PASS_TO_PASS does not count.
	AsPublished bool
	// GymImages takes the images of SWE-bench's repositories too from SWE-Gym's publisher.
	GymImages bool
}

// Task returns the record as a task, with no slate.
func (r *Record) Task(options Options) *tasks.Task {
	d, obstacles := newDriver(r, options)
	return &tasks.Task{
		Benchmark: Benchmark, ID: r.ID, Family: r.repository(), Workdir: workdir, Limits: Limits,
		Prompt: "Fix this issue in the repository.\n\n" + strings.TrimSpace(r.Problem),
		Notes:  "The repository is checked out in " + workdir + ", with its dependencies installed. Only your changes to its files are kept.",
		Driver: d, DriverSolves: r.Patch != "", SolutionText: r.Patch, Obstacles: obstacles,
	}
}
