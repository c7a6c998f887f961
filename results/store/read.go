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
	stepsFile       = "steps.jsonl"
	lockFile        = ".lock"
)

// maxRepeats bounds what a run.json can make a reader set aside.
const maxRepeats = 10_000

// A Folder is a stored run.
type Folder struct {
	Dir string
	Run *record.Run

	positions map[[2]string]int // in Run.Tasks, by benchmark and task
	players   map[string]int    // in Run.Policies, by name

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
	f := &Folder{Dir: dir, Run: run, positions: make(map[[2]string]int, len(run.Tasks)), players: map[string]int{}}
	for position, task := range run.Tasks {
		f.positions[[2]string{task.Benchmark, task.Task}] = position
	}
	for position, policy := range run.Policies {
		f.players[policy.Name] = position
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
	case (run.Training != nil || run.Evolution != nil) && run.Format >= 1 && len(run.Policies) == 1:
	case run.Format < 1, run.Shard.Index < 0, run.Shard.Index >= min(run.Shard.Count, len(run.Tasks)),
		len(run.Policies) == 0, len(run.Conditions) == 0, slices.ContainsFunc(run.Tasks, badRepeats):
		err = errors.New("its format, shard, policies, conditions or tasks are missing or wrong")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w; to get it again, start the same command with another --out, and copy that folder's", path, err)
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

// A rank is a trial's place in a leaderboard, or its number in a training run.
type rank [4]int

func (f *Folder) rank(key record.Key) rank {
	if f.Run.Training != nil {
		return rank{key.Repeat}
	}
	return rank{f.players[key.Policy], f.conditionOf(key), f.Position(key), key.Repeat}
}

// conditionOf returns the place of a trial's condition among its policy's, or -1 if the run has no such row.
func (f *Folder) conditionOf(key record.Key) int {
	player, known := f.players[key.Policy]
	if !known {
		return -1
	}
	return slices.Index(f.Run.ConditionsOf(f.Run.Policies[player]), key.Condition)
}

// remedy says how to go on from a damaged line. A training run resumes only from the very bytes that it wrote.
func (f *Folder) remedy(deletion string) string {
	if f.Run.Training != nil {
		return "restore the file from a copy, or train again with another --out"
	}
	return deletion + ", and a resume makes it again"
}

// Trials yields the trials as they were stored, without their messages. Where one is there twice, the later holds.
// Trials may share their Slate, so it is not to be changed.
func (f *Folder) Trials() iter.Seq2[record.Trial, error] {
	return readStored(f, trialsFile, func() decoder[record.Trial] {
		var d trialDecoder
		return func(line []byte, trial *record.Trial) error {
			if err := d.decode(line, trial); err != nil {
				return err
			}
			return f.check(trial)
		}
	})
}

// readStored reads one of a run's journals.
func readStored[T any](f *Folder, name string, newDecoder func() decoder[T]) iter.Seq2[T, error] {
	if err := f.checkUncut(name); err != nil {
		return func(yield func(T, error) bool) { yield(*new(T), err) }
	}
	return readJournal(filepath.Join(f.Dir, name), f.remedy(deleteLine), newDecoder)
}

// Select returns the trials whose latest record keep accepts, without their messages, in an order that does not depend on how they ran.
func (f *Folder) Select(keep func(record.Trial) bool) ([]record.Trial, error) {
	if err := f.RefuseEvolution(); err != nil {
		return nil, err
	}
	found := map[rank]*record.Trial{}
	for trial, err := range f.Trials() {
		if err != nil {
			return nil, err
		}
		if at := f.rank(trial.Key); keep(trial) {
			found[at] = new(trial)
		} else {
			delete(found, at)
		}
	}
	trials := slices.Grow([]record.Trial(nil), len(found))
	for _, at := range slices.SortedFunc(maps.Keys(found), func(a, b rank) int { return slices.Compare(a[:], b[:]) }) {
		trials = append(trials, *found[at])
	}
	return trials, nil
}

func (f *Folder) check(trial *record.Trial) error {
	position, known := f.positions[[2]string{trial.Benchmark, trial.Task}]
	switch {
	case !slices.Contains([]record.Status{record.Passed, record.Failed, record.Error}, trial.Status):
		return fmt.Errorf("the status %q is not passed, failed or error", trial.Status)
	case f.Run.Training != nil && known && trial.Rollout != nil:
	case f.Run.Training != nil, !known, !f.Run.Shard.Has(position), trial.Repeat < 0, trial.Repeat >= f.Run.Tasks[position].Repeats,
		f.conditionOf(trial.Key) < 0:
		return fmt.Errorf("%s has no trial %s of %s", runFile, trial.Key, trial.Policy)
	}
	return nil
}
