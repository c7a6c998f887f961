// Package posix has the nouns of a sandbox's system calls. Unlike those of packages os and syscall,
// they have the same values on every host and in the guest.
package posix

import (
	"io/fs"
	"time"
)

// Flags say how a file is opened.
type Flags int

// The flags of open(2).
const (
	Read Flags = 1 << iota
	Write
	Append
	Create
	Exclusive
	Truncate
)

// Info describes a file.
type Info struct {
	Name    string // in a folder's listing only
	Mode    fs.FileMode
	Size    int64
	ModTime time.Time
	Inode   uint64
	Links   int
}

// IsDir reports whether the file is a folder.
func (i Info) IsDir() bool { return i.Mode.IsDir() }

// IsLink reports whether the file is a symbolic link.
func (i Info) IsLink() bool { return i.Mode&fs.ModeSymlink != 0 }
