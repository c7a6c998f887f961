package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"skillslate/results/record"
)

// The files of an evolution that are for its user.
const (
	EvolvedFile  = "SKILL.md"
	DiffFile     = "SKILL.diff"
	LabelledFile = "labelled.jsonl"
	resultFile   = "result.json"
)

// An Evolution is the folder of a run that evolves a skill's text, held locked.
type Evolution struct {
	*Writer
	steps *journal
}

// BeginEvolution starts or resumes an evolution. Its log of steps starts empty: a resume makes them again from the calls that were kept.
func BeginEvolution(dir string, run *record.Run) (*Evolution, error) {
	if _, err := os.Stat(filepath.Join(dir, runFile)); errors.Is(err, fs.ErrNotExist) {
		for _, name := range []string{EvolvedFile, DiffFile, LabelledFile, resultFile} {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return nil, fmt.Errorf("%s has a %s of its own, which the run would replace; use another --out", dir, name)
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
	return &Evolution{w, &journal{file: steps}}, nil
}

// Log stores a step.
func (e *Evolution) Log(step record.EvolutionStep) error {
	_, err := e.steps.append(step)
	return err
}

// Finish stores the evolved file, its diff and, last, the result.
func (e *Evolution) Finish(file string, result record.Evolved) error {
	for _, made := range [][2]string{{EvolvedFile, file}, {DiffFile, result.Diff}, {resultFile, record.JSON(result) + "\n"}} {
		if err := WriteWhole(filepath.Join(e.Dir, made[0]), func(w io.Writer) error {
			_, err := io.WriteString(w, made[1])
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// Close syncs the files and frees the folder.
func (e *Evolution) Close() error { return errors.Join(e.steps.close(), e.Writer.Close()) }

// EvolutionSteps returns an evolution's steps so far.
func (f *Folder) EvolutionSteps() (steps []record.EvolutionStep, err error) {
	for step, err := range readJournal[record.EvolutionStep](filepath.Join(f.Dir, stepsFile)) {
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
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
