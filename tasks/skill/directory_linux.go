package skill

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// A directory is an open folder, with its entries by name. Loading a library is mostly system calls, and
// package os makes them cost twice as much: it walks each whole path, and offers each file to the poller.
type directory struct {
	fd      descriptor
	path    string
	entries []dirEntry
}

// openDirectory opens a name in its parent, or without one, the path.
func openDirectory(parent *directory, name, path string) (_ *directory, err error) {
	d, from := &directory{path: path}, descriptor(unix.AT_FDCWD)
	if parent == nil {
		name = path
	} else {
		from = parent.fd
	}
	if d.fd, err = from.open(name, unix.O_DIRECTORY); err == nil {
		if err = d.list(); err != nil {
			d.close()
		}
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return d, nil
}

var listings = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func (d *directory) list() error {
	const lengthAt, typeAt, nameAt = 16, 18, 19 // in a linux_dirent64
	buffer := listings.Get().(*[32 << 10]byte)
	defer listings.Put(buffer)
	for {
		size, err := uninterrupted(func() (int, error) { return unix.Getdents(int(d.fd), buffer[:]) })
		if err != nil || size == 0 {
			slices.SortFunc(d.entries, func(a, b dirEntry) int { return strings.Compare(a.name, b.name) })
			return err
		}
		for rest := buffer[:size]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
			if name, _, _ := bytes.Cut(rest[nameAt:], []byte{0}); string(name) != "." && string(name) != ".." {
				d.add(string(name), rest[typeAt])
			}
		}
	}
}

func (d *directory) add(name string, direntType byte) {
	kind := fs.ModeIrregular
	switch direntType {
	case unix.DT_REG:
		kind = 0
	case unix.DT_DIR:
		kind = fs.ModeDir
	case unix.DT_LNK:
		kind = fs.ModeSymlink
	case unix.DT_UNKNOWN: // some file systems do not say
		if info, err := os.Lstat(join(d.path, name)); err == nil {
			kind = info.Mode().Type()
		}
	}
	d.entries = append(d.entries, dirEntry{name, kind})
}

func (d *directory) open(name string) (io.ReadCloser, error) { return d.fd.open(name, 0) }

func (d *directory) close() { _ = d.fd.Close() } // nothing was written

type descriptor int

func (fd descriptor) open(name string, flags int) (descriptor, error) {
	opened, err := uninterrupted(func() (int, error) { return unix.Openat(int(fd), name, flags|unix.O_RDONLY|unix.O_CLOEXEC, 0) })
	return descriptor(opened), err
}

func (fd descriptor) Read(p []byte) (int, error) {
	size, err := uninterrupted(func() (int, error) { return unix.Read(int(fd), p) })
	if size == 0 && err == nil {
		return 0, io.EOF
	}
	return max(size, 0), err
}

func (fd descriptor) Close() error { return unix.Close(int(fd)) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if result, err := call(); err != unix.EINTR { //nolint:errorlint // a system call's error is never wrapped
			return result, err
		}
	}
}
