package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"

	"skillslate/results/record"
)

const (
	checkpointsDir = "checkpoints"
	checkpointFile = "checkpoint.json"
	// ModelDir is where a training run leaves its model.
	ModelDir = "model"
)

// Progress is how far training has come.
type Progress struct {
	Step    int `json:"step"`
	Updates int `json:"updates"`  // steps that changed the weights
	Groups  int `json:"groups"`   // prompts drawn
	MaxRows int `json:"max_rows"` // in one pass, which decides how sums round
	// Curriculum is that of the latest step that was logged, in a run that has one.
	Curriculum *record.Curriculum `json:"curriculum,omitempty"`
	// Unlogged is the latest step, if its update has been made and its validation has not.
	Unlogged *record.Step `json:"unlogged,omitempty"`
}

type checkpoint struct {
	Progress
	Journals [3]int64 `json:"journal_bytes"`
	Kept     bool     `json:"kept,omitempty"` // no later one replaces it
}

// A Training is a training run's folder, held locked.
type Training struct {
	*Writer
	// Progress is that of the latest checkpoint, and Latest its folder, or "" if there is none.
	Progress Progress
	Latest   string
	// KeepAll keeps each checkpoint from now on, and not only the latest.
	KeepAll bool

	steps *journal
}

// BeginTraining starts or resumes a training run. What was logged after its latest checkpoint is dropped, and will be made again.
func BeginTraining(dir string, run *record.Run) (*Training, error) {
	w, err := Begin(dir, run)
	if err != nil {
		return nil, err
	}
	t := &Training{Writer: w}
	if t.steps, err = openJournal(filepath.Join(dir, stepsFile)); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	if err := t.rewind(); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Training) journals() [3]*journal { return [3]*journal{t.steps, t.trials, t.transcripts} }

// journalFiles are their names, in the same order.
var journalFiles = []string{stepsFile, trialsFile, transcriptsFile}

// checkpoints lists their folders, the latest last.
func (f *Folder) checkpoints() []string {
	found, _ := fs.Glob(os.DirFS(f.Dir), checkpointsDir+"/step-*[0-9]") // the pattern is well formed
	for i, name := range found {
		found[i] = filepath.Join(f.Dir, name)
	}
	return found
}

// checkUncut holds a journal to its size at the latest checkpoint, so that a part of a training run does not pass for the whole.
func (f *Folder) checkUncut(name string) error {
	all := f.checkpoints()
	if len(all) == 0 {
		return nil
	}
	latest, _ := readCheckpoint(all[len(all)-1]) // one that is damaged asks for no bytes
	path := filepath.Join(f.Dir, name)
	if info, err := os.Stat(path); err == nil && info.Size() < latest.Journals[slices.Index(journalFiles, name)] {
		return fmt.Errorf("%s is shorter than it was at step %d; restore it or, to read what is left, move %s away",
			path, latest.Step, filepath.Join(f.Dir, checkpointsDir))
	}
	return nil
}

func readCheckpoint(dir string) (c checkpoint, whole bool) {
	data, err := os.ReadFile(filepath.Join(dir, checkpointFile))
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	return c, err == nil && c.Step > 0
}

func (t *Training) rewind() error {
	var latest checkpoint
	if all := t.checkpoints(); len(all) > 0 {
		t.Latest = all[len(all)-1]
		var whole bool
		if latest, whole = readCheckpoint(t.Latest); !whole {
			return fmt.Errorf("%s is damaged; delete that folder to go on from the checkpoint before, or from the start", filepath.Join(t.Latest, checkpointFile))
		}
	} else if _, err := os.Stat(filepath.Join(t.Dir, ModelDir)); err == nil {
		return fmt.Errorf("%s has a model but no checkpoint to go on from; use another --out", t.Dir)
	}
	for i, j := range t.journals() {
		if !j.endsLineAt(latest.Journals[i]) {
			return fmt.Errorf("%s has been changed since the last checkpoint, so the run cannot be resumed; "+
				"restore it, or go on from those weights with --policy %s and another --out", j.file.Name(), t.Latest)
		}
	}
	for i, j := range t.journals() {
		j.size = latest.Journals[i]
		if err := j.file.Truncate(j.size); err != nil {
			return err
		}
	}
	t.Progress = latest.Progress
	return nil
}

func (j *journal) endsLineAt(offset int64) bool {
	var last [1]byte
	_, err := j.file.ReadAt(last[:], offset-1)
	return offset == 0 || err == nil && last[0] == '\n'
}

// Log stores a step.
func (t *Training) Log(step record.Step) error {
	_, err := t.steps.append(step)
	return err
}

// Checkpoint stores the files that fill makes, as the point to resume from.
func (t *Training) Checkpoint(at Progress, fill func(Create) error) error {
	state, older := checkpoint{Progress: at, Kept: t.KeepAll}, t.checkpoints()
	for i, j := range t.journals() {
		state.Journals[i] = j.size
		if err := j.sync(); err != nil {
			return err
		}
	}
	dir := filepath.Join(t.Dir, checkpointsDir, fmt.Sprintf("step-%08d", at.Step))
	err := WriteDir(dir, func(create Create) error {
		return errors.Join(fill(create), create(checkpointFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(state) }))
	})
	if err != nil {
		return err
	}
	t.Progress, t.Latest = at, dir
	for i := 0; err == nil && i < len(older); i++ {
		if old, _ := readCheckpoint(older[i]); !old.Kept {
			err = robustio.RemoveAll(older[i])
		}
	}
	return err
}

// Close syncs the files and frees the folder.
func (t *Training) Close() error { return errors.Join(t.steps.close(), t.Writer.Close()) }

// Steps yields a training run's steps.
func (f *Folder) Steps() iter.Seq2[record.Step, error] {
	return readStored(f, stepsFile, plainDecoder[record.Step])
}

// AllSteps gathers them.
func (f *Folder) AllSteps() ([]record.Step, error) { return collect(f.Steps()) }
