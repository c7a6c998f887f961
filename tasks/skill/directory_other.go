//go:build !linux

package skill

import (
	"io"
	"os"
)

// A directory is a folder, with its entries.
type directory struct {
	path    string
	entries []dirEntry
}

func openDirectory(_ *directory, _, path string) (*directory, error) {
	listed, err := os.ReadDir(path)
	d := &directory{path: path}
	for _, entry := range listed {
		d.entries = append(d.entries, dirEntry{name: entry.Name(), kind: entry.Type()})
	}
	return d, err
}

func (d *directory) open(name string) (io.ReadCloser, error) {
	return os.Open(join(d.path, name))
}

func (*directory) close() {}
