package store

import (
	"io"
	"os"
)

// WriteWhole makes or replaces a file. If write fails or the process is killed, a file of that name is as it was.
func WriteWhole(path string, write func(io.Writer) error) error {
	partial := path + ".partial"
	defer os.Remove(partial)
	if err := writeSynced(partial, write); err != nil {
		return err
	}
	return os.Rename(partial, path)
}
