// Package store keeps runs in folders: run.json, a line in trials.jsonl as each trial ends, and transcripts.jsonl.
package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"skillslate/results/record"
)

const (
	runFile         = "run.json"
	trialsFile      = "trials.jsonl"
	transcriptsFile = "transcripts.jsonl"
	lockFile        = ".lock"
)

// maxRepeats bounds what a run.json can make a reader set aside.
const maxRepeats = 10_000

// A Folder is a stored run.
type Folder struct {
	Dir string
	Run *record.Run

	positions map[[2]string]int // in Run.Tasks, by benchmark and task

	indexOnce sync.Once
	index     map[record.Key]record.Extent // of the transcripts, if one was not in its place
}

// asUTF8 spares text that starts as JSON does the cost of a transformer.
func asUTF8(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	if first, _ := buffered.Peek(1); string(first) == "{" { // an error comes again with the next read
		return buffered
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}

func newFolder(dir string, run *record.Run) *Folder {
	f := &Folder{Dir: dir, Run: run, positions: make(map[[2]string]int, len(run.Tasks))}
	for position, task := range run.Tasks {
		f.positions[[2]string{task.Benchmark, task.Task}] = position
	}
	return f
}

// Open reads a folder's run.json.
func Open(dir string) (*Folder, error) {
	path := filepath.Join(dir, runFile)
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a run folder: %w", dir, err)
	}
	defer file.Close()
	var run record.Run
	err = json.NewDecoder(asUTF8(file)).Decode(&run)
	badRepeats := func(task record.TaskInfo) bool { return task.Repeats < 1 || task.Repeats > maxRepeats }
	switch {
	case run.Format > record.Format:
		return nil, fmt.Errorf("%s has format %d, and this harness reads up to %d; use a newer one", path, run.Format, record.Format)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	case (run.Training != nil || run.Evolution != nil) && run.Format >= 1 && len(run.Policies) == 1:
	case run.Format < 1, run.Shard.Index < 0, run.Shard.Index >= min(run.Shard.Count, len(run.Tasks)),
		len(run.Policies) == 0, len(run.Conditions) == 0, slices.ContainsFunc(run.Tasks, badRepeats):
		return nil, fmt.Errorf("%s is damaged: its format, shard, policies, conditions or tasks are missing or wrong", path)
	}
	return newFolder(dir, &run), nil
}

// OpenAll opens run folders. A folder of run folders, such as a run's shards, stands for them all.
func OpenAll(dirs ...string) ([]*Folder, error) {
	var folders []*Folder
	for _, dir := range dirs {
		folder, err := Open(dir)
		if err == nil {
			folders = append(folders, folder)
			continue
		}
		inner, _ := fs.Glob(os.DirFS(dir), "*/"+trialsFile) // the pattern is well formed
		if !errors.Is(err, fs.ErrNotExist) || len(inner) == 0 {
			return nil, err
		}
		for _, path := range inner {
			if folder, err = Open(filepath.Join(dir, filepath.Dir(path))); err != nil {
				return nil, err
			}
			folders = append(folders, folder)
		}
	}
	return folders, nil
}

// Position returns the place of a trial's task in Run.Tasks.
func (f *Folder) Position(key record.Key) int { return f.positions[[2]string{key.Benchmark, key.Task}] }

// order compares trials as a leaderboard lists them, or by their number in a training run.
func (f *Folder) order(a, b record.Trial) int {
	if f.Run.Training != nil {
		return a.Repeat - b.Repeat
	}
	place := func(t record.Trial) []int {
		player := slices.IndexFunc(f.Run.Policies, func(p record.Policy) bool { return p.Name == t.Policy })
		return []int{player, slices.Index(f.Run.Conditions, t.Condition), f.Position(t.Key), t.Repeat}
	}
	return slices.Compare(place(a), place(b))
}

// Trials yields the trials as they were stored, without their messages. Where one is there twice, the later holds.
// Trials may share their Slate, so it is not to be changed.
func (f *Folder) Trials() iter.Seq2[record.Trial, error] {
	return decodeJournal(filepath.Join(f.Dir, trialsFile), func() decoder[record.Trial] {
		var d trialDecoder
		return func(line []byte, trial *record.Trial) error {
			if err := d.decode(line, trial); err != nil {
				return err
			}
			return f.check(trial)
		}
	})
}

// Select returns the trials whose latest record keep accepts, without their messages, in an order that does not depend on how they ran.
func (f *Folder) Select(keep func(record.Trial) bool) ([]record.Trial, error) {
	if err := f.RefuseEvolution(); err != nil {
		return nil, err
	}
	found := map[record.Key]record.Trial{}
	for trial, err := range f.Trials() {
		if err != nil {
			return nil, err
		}
		if delete(found, trial.Key); keep(trial) {
			found[trial.Key] = trial
		}
	}
	return slices.SortedFunc(maps.Values(found), f.order), nil
}

func (f *Folder) check(trial *record.Trial) error {
	position, known := f.positions[[2]string{trial.Benchmark, trial.Task}]
	switch {
	case !slices.Contains([]record.Status{record.Passed, record.Failed, record.Error}, trial.Status):
		return fmt.Errorf("the status %q is not passed, failed or error", trial.Status)
	case f.Run.Training != nil && known && trial.Rollout != nil:
	case f.Run.Training != nil, !known, !f.Run.Shard.Has(position), trial.Repeat < 0, trial.Repeat >= f.Run.Tasks[position].Repeats,
		!slices.ContainsFunc(f.Run.Policies, func(p record.Policy) bool {
			return p.Name == trial.Policy && slices.Contains(f.Run.ConditionsOf(p), trial.Condition)
		}):
		return fmt.Errorf("%s has no trial %s of %s", runFile, trial.Key, trial.Policy)
	}
	return nil
}
