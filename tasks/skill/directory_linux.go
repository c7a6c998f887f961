package skill

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A directory is an open folder, with its entries. Loading a library is mostly system calls, and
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

// lastOffset is what ext4 gives as the offset that follows a folder's last entry. It spares the call that would find nothing more.
const lastOffset = math.MaxInt64

// list puts the entries in the order of their inodes, which is about how they lie on the disk and in the kernel's caches.
func (d *directory) list() error {
	const inodeAt, nextAt, lengthAt, typeAt, nameAt = 0, 8, 16, 18, 19 // in a linux_dirent64
	buffer := listings.Get().(*[32 << 10]byte)
	defer listings.Put(buffer)
	for next := uint64(0); next != lastOffset; {
		size, err := uninterrupted(func() (int, error) { return unix.Getdents(int(d.fd), buffer[:]) })
		if err != nil {
			return err
		} else if size == 0 {
			break
		}
		for rest := buffer[:size]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
			next = binary.NativeEndian.Uint64(rest[nextAt:])
			if name, _, _ := bytes.Cut(rest[nameAt:], []byte{0}); string(name) != "." && string(name) != ".." {
				d.entries = append(d.entries, dirEntry{string(name), d.kind(name, rest[typeAt]), binary.NativeEndian.Uint64(rest[inodeAt:])})
			}
		}
	}
	slices.SortFunc(d.entries, func(a, b dirEntry) int { return cmp.Compare(a.inode, b.inode) })
	return nil
}

func (d *directory) kind(name []byte, direntType byte) fs.FileMode {
	switch direntType {
	case unix.DT_REG:
		return 0
	case unix.DT_DIR:
		return fs.ModeDir
	case unix.DT_LNK:
		return fs.ModeSymlink
	case unix.DT_UNKNOWN: // some file systems do not say
		if info, err := os.Lstat(join(d.path, string(name))); err == nil {
			return info.Mode().Type()
		}
	}
	return fs.ModeIrregular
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
