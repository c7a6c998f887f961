package store

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio" // on Windows, a virus scanner holds each new file for a moment
)

// WriteWhole makes or replaces a file, and its folders. If write fails or the process is killed, a file of that name is as it was.
// A link, a pipe or a device, such as /dev/stdout, is written through once all of the contents are known.
func WriteWhole(path string, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		var contents bytes.Buffer
		if err := write(&contents); err != nil {
			return err
		}
		return os.WriteFile(path, contents.Bytes(), 0o644)
	}
	partial := path + ".partial"
	defer os.Remove(partial)
	if err := writeSynced(partial, write); err != nil {
		return err
	}
	return robustio.Rename(partial, path)
}

// Create makes one file of a folder.
type Create func(name string, write func(io.Writer) error) error

// WriteDir makes or replaces a folder. Whenever the process is killed, no folder of that name is half written.
func WriteDir(dir string, fill func(Create) error) error {
	hidden := filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir))
	fresh, stale := hidden+".writing", hidden+".replaced"
	if err := errors.Join(os.RemoveAll(fresh), os.RemoveAll(stale), os.MkdirAll(fresh, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	if err := fill(func(name string, write func(io.Writer) error) error {
		return writeSynced(filepath.Join(fresh, name), write)
	}); err != nil {
		return err
	}
	syncDir(fresh)
	if _, err := os.Lstat(dir); err == nil {
		if err := robustio.Rename(dir, stale); err != nil {
			return err
		}
	}
	if err := robustio.Rename(fresh, dir); err != nil {
		return err
	}
	syncDir(filepath.Dir(dir))
	return robustio.RemoveAll(stale)
}

// syncDir puts a folder's names on the disk before an older copy is removed. Windows and some file systems cannot, which is no fault.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close())
	}
}

func writeSynced(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Sync(), file.Close())
}
