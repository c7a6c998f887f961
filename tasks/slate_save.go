package tasks

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Save writes a task's slate. Its slate.json comes last, so a slate that is there is whole.
func (f *SlateFolder) Save(task *Task, entries []Entry, notes []string) error {
	if err := os.RemoveAll(filepath.Join(f.TaskDir(task), ownFolder)); err != nil { // what an interrupted Save left
		return err
	}
	file := SlateFile{Benchmark: task.Benchmark, Task: task.ID, Prompt: promptHash(task), Notes: notes}
	for _, entry := range entries {
		if err := f.saveSkill(f.skillDir(task, entry.Offer()), entry); err != nil {
			return err
		}
		file.Skills = append(file.Skills, ListedSkill{Offer: entry.Offer(), Fault: entry.Fault, Writer: entry.Writer})
	}
	return WriteJSON(f.path(task), file)
}

// saveSkill leaves a folder that is there as it is: other slates have it, and a reviewer may have changed it.
func (f *SlateFolder) saveSkill(dir string, entry Entry) error {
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

// Freeze records a hash of a slate's skills, so that it no longer loads once any of them changes.
func (f *SlateFolder) Freeze(task *Task) error {
	file, slate, err := f.load(task)
	if err != nil {
		return err
	}
	if file.Frozen, err = (Slate{Entries: slate.Entries}).Digest(); err != nil {
		return err
	}
	return WriteJSON(f.path(task), file)
}

// WriteJSON writes a file for people to read, whole or not at all.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", append(data, '\n'), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
