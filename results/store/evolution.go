package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"skillslate/results/record"
)

// The files that an evolution has beside those of any run.
const (
	EvolvedFile  = "SKILL.md"
	DiffFile     = "SKILL.diff"
	LabelledFile = "labelled.jsonl"
	OutcomesFile = "outcomes.jsonl"
	RepliesFile  = "replies.jsonl"
	resultFile   = "result.json"
)

// An Evolution is the folder of a run that evolves a skill's text, held locked.
type Evolution struct {
	*Writer
	steps  *journal
	logged int
}

// BeginEvolution starts or resumes an evolution. Its log of steps starts empty: a resume makes them again from the calls that were kept.
func BeginEvolution(dir string, run *record.Run) (*Evolution, error) {
	if _, err := os.Stat(filepath.Join(dir, runFile)); errors.Is(err, fs.ErrNotExist) {
		for _, name := range []string{EvolvedFile, DiffFile, LabelledFile, OutcomesFile, RepliesFile, resultFile} {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return nil, fmt.Errorf("%s has a %s of its own, which the run would write to; use another --out", dir, name)
			}
		}
	}
	w, err := Begin(dir, run)
	if err != nil {
		return nil, err
	}
	steps, err := os.Create(filepath.Join(dir, stepsFile))
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return &Evolution{Writer: w, steps: &journal{file: steps}}, nil
}

// Log stores a step.
func (e *Evolution) Log(step record.EvolutionStep) error {
	e.logged++
	_, err := e.steps.append(step)
	return err
}

// Finish stores the evolved file, its diff and, last, the result.
func (e *Evolution) Finish(file string, result record.Evolved) error {
	text := func(text string) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		}
	}
	if err := errors.Join(e.WriteOnce(EvolvedFile, text(file)), e.WriteOnce(DiffFile, text(result.Diff))); err != nil {
		return err
	}
	result.Steps = e.logged
	return WriteWhole(filepath.Join(e.Dir, resultFile), text(record.JSON(result)+"\n"))
}

// WriteOnce makes a file that its user may go on to edit. A resume comes to the same bytes, so it never replaces others.
func (e *Evolution) WriteOnce(name string, write func(io.Writer) error) error {
	path := filepath.Join(e.Dir, name)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return WriteWhole(path, write)
	} else if err != nil {
		return err
	}
	defer file.Close()
	found, made := sha256.New(), sha256.New()
	_, err = io.Copy(found, file)
	if err = errors.Join(err, write(made)); err == nil && !bytes.Equal(found.Sum(nil), made.Sum(nil)) {
		err = fmt.Errorf("%s is not what the run makes, and is left as it is; move it away", path)
	}
	return err
}

// Close syncs the files and frees the folder.
func (e *Evolution) Close() error { return errors.Join(e.steps.close(), e.Writer.Close()) }

// RefuseEvolution is for a reader of trials, of which an evolution keeps none.
func (f *Folder) RefuseEvolution() error {
	if f.Run.Evolution == nil {
		return nil
	}
	return fmt.Errorf("%s evolved a skill's text, and has no trials; report it by itself", f.Dir)
}

// EvolutionSteps returns an evolution's steps so far, which must be all of them if it has a result.
func (f *Folder) EvolutionSteps(result *record.Evolved) ([]record.EvolutionStep, error) {
	steps, err := collect(readStored(f, stepsFile, plainDecoder[record.EvolutionStep]))
	if err == nil && result != nil && len(steps) < result.Steps {
		return nil, fmt.Errorf("%s is cut short; the command that made it writes it again", filepath.Join(f.Dir, stepsFile))
	}
	return steps, err
}

// Evolved returns an evolution's result, or nil if it has not finished.
func (f *Folder) Evolved() (result *record.Evolved, err error) {
	file, err := os.Open(filepath.Join(f.Dir, resultFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := json.NewDecoder(asUTF8(file)).Decode(&result); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w; the command that made it writes it again", file.Name(), err)
	}
	return result, nil
}
