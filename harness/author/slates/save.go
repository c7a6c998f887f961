package slates

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"skillslate/results/store"
	"skillslate/tasks"
)

// save writes a task's slate. Its slate.json comes last, so a slate that is there is whole.
func (f *slateFolder) save(task *tasks.Task, entries []tasks.Entry, notes []string) error {
	if err := os.RemoveAll(filepath.Join(f.taskDir(task), ownFolder)); err != nil { // what an interrupted save left
		return err
	}
	file := File{Benchmark: task.Benchmark, Task: task.ID, Prompt: task.PromptHash(), Notes: notes}
	for _, entry := range entries {
		if err := f.saveSkill(f.skillDir(task, entry.Offer()), entry); err != nil {
			return err
		}
		file.Skills = append(file.Skills, ListedSkill{Offer: entry.Offer(), Fault: entry.Fault, Writer: entry.Writer})
	}
	return writeJSON(f.path(task), file)
}

// saveSkill leaves a folder that is there as it is: other slates have it, and a reviewer may have changed it.
func (f *slateFolder) saveSkill(dir string, entry tasks.Entry) error {
	f.saving.Lock()
	defer f.saving.Unlock()
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	files, err := entry.Files()
	if err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(dir), ".partial")
	if err := errors.Join(os.RemoveAll(partial), os.MkdirAll(partial, 0o755)); err != nil {
		return err
	}
	if err := files.Save(partial); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

// Freeze records in each task's slate a hash of its skills, so that it no longer loads once any of them changes.
func Freeze(dir string, all []*tasks.Task) error {
	f := &slateFolder{dir: dir}
	for _, task := range all {
		file, slate, err := f.load(task)
		if err == nil {
			file.Frozen, err = tasks.Slate{Entries: slate.Entries}.Digest()
		}
		if err == nil {
			err = writeJSON(f.path(task), file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeJSON writes a file for people to read.
func writeJSON(path string, value any) error {
	return store.WriteWhole(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}
