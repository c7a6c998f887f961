// Package side has the jobs that the trainer and its peers are timed on, and does the trainer's side of them.
// Each side is a process of its own, with the job on its standard input and the outcome on its standard output.
package side

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"testing/fstest"

	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/trainer/model"
)

// A Job is what both sides are given. Each takes one step to warm up, and then Steps that are timed.
type Job struct {
	Model        string         // a folder
	Config       map[string]any // or a configuration, for random weights
	Rank         int            // of LoRA
	Cores, Steps int
	Sequences    [][]int32 // prompts, or for SFT whole sequences; for GRPO the warm-up's prompts and then each step's
	Prompts      int       // of a step of GRPO
	Reply, Group int
	Own          int // tokens that each rollout adds to its prompt, as tools' results do
	Together     int // sequences in one of the peer's passes; 0 is all
	Rate, Decay  float64
	Beta         float64
	Shape        [3]int // of a product: rows, inputs and outputs

	// Again, if set, is given one more step to run after those that are timed.
	Again func(step func()) `json:"-"`
}

// An Outcome is what a side found.
type Outcome struct {
	Seconds   []float64 // of each timed step
	Loss      float64   // of SFT's warm-up
	Card      string
	PeakFLOPS float64
	Notes     string // in Markdown
}

// WithPaperSettings sets the size of a group, and the optimiser.
func (j Job) WithPaperSettings() Job {
	j.Group, j.Rate, j.Decay, j.Beta = 8, 1e-6, 0.1, 3e-5
	return j
}

// Median is the upper of two.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// By has a command do the job.
func (j Job) By(cmd *exec.Cmd) (o Outcome, _ error) {
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewBufferString(record.JSON(j)), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return o, fmt.Errorf("%s: %w\n%s", cmd, err, stderr.Bytes()[max(stderr.Len()-3000, 0):])
	}
	return o, json.Unmarshal(stdout, &o)
}

// Serve is the other end of [Job.By].
func Serve(do func(Job) Outcome) {
	var j Job
	Check(json.NewDecoder(os.Stdin).Decode(&j))
	Check(json.NewEncoder(os.Stdout).Encode(do(j)))
}

// Check ends a side's process on an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Source opens the job's model.
func (j Job) Source() *model.Source {
	folder := model.Folder{FS: os.DirFS(j.Model), ID: j.Model}
	if j.Config != nil {
		folder.FS = fstest.MapFS{model.ConfigFile: {Data: []byte(record.JSON(j.Config))}}
	}
	source, err := model.Open(folder, nil)
	Check(err)
	return source
}

// Load puts it on a device.
func (j Job) Load(device kernels.Device, options model.Options) *model.Model {
	options.Random, options.Rank, options.Alpha = j.Config != nil, j.Rank, 2*float64(j.Rank)
	m, err := j.Source().Load(device, options)
	Check(err)
	return m
}
