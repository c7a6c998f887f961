// Package memfs is a sandbox's file system: in memory, copy-on-write and under a quota.
// It follows Linux as the root user sees it, so permission bits are kept but deny nothing.
package memfs

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox/posix"
)

// Linux's own bounds.
const (
	maxName     = 255
	maxPath     = 4096
	maxSymlinks = 40
)

// An FS takes absolute paths and fails with a [posix.Errno]. It is not safe for concurrent use.
type FS struct {
	root      *node
	mounts    []*node
	now       func() time.Time
	freeBytes int64
	freeNames int
	lastInode uint64
}

type node struct {
	mode     fs.FileMode
	modTime  time.Time
	inode    uint64
	links    int
	handles  int
	readOnly bool

	// A file's contents stay in shared, which other sandboxes may hold too, until the first write.
	shared string
	own    []byte

	// A folder has exactly one name, so it can know its place.
	children   map[string]*node
	subfolders int
	parent     *node
	name       string
}

func (n *node) size() int64 { return int64(len(n.shared) + len(n.own)) }

func (n *node) isLink() bool { return n.mode&fs.ModeSymlink != 0 }

// New returns an empty file system that holds at most so many bytes and names.
func New(bytes int64, names int, now func() time.Time) *FS {
	f := &FS{now: now, freeBytes: bytes, freeNames: names}
	f.root = f.newNode(fs.ModeDir | 0o755)
	f.root.parent = f.root
	return f
}

func (f *FS) newNode(mode fs.FileMode) *node {
	f.lastInode++
	n := &node{mode: mode, modTime: f.now(), inode: f.lastInode}
	if mode.IsDir() {
		n.children = map[string]*node{}
	}
	return n
}

// An entry is a name in a folder, and the node that has that name, if any.
type entry struct {
	dir  *node
	name string
	node *node
}

func (e entry) path() string {
	names := []string{e.name}
	for dir := e.dir; dir != dir.parent; dir = dir.parent {
		names = append(names, dir.name)
	}
	slices.Reverse(names)
	return "/" + strings.Join(names, "/")
}

// locate resolves all of path but its last name, and that too if it is a link to follow.
func (f *FS) locate(path string, follow bool) (entry, error) {
	if len(path) >= maxPath {
		return entry{}, posix.ErrNameTooLong
	}
	if path == "" {
		return entry{}, posix.ErrNotExist
	}
	at := entry{dir: f.root, node: f.root}
	for links := 0; path != ""; {
		name, rest, more := strings.Cut(path, "/")
		path = rest
		switch {
		case name == "":
			continue
		case at.node == nil:
			return entry{}, posix.ErrNotExist
		case len(name) > maxName:
			return entry{}, posix.ErrNameTooLong
		case name == "..":
			up := at.node.parent
			at = entry{up.parent, up.name, up}
		case name != ".":
			at = entry{at.node, name, at.node.children[name]}
		}
		switch {
		case at.node == nil:
		case at.node.isLink() && (more || follow):
			if links++; links > maxSymlinks {
				return entry{}, posix.ErrLoop
			}
			if path = at.node.shared; more {
				path += "/" + rest
			}
			from := at.dir
			if strings.HasPrefix(path, "/") {
				from = f.root
			}
			at = entry{from.parent, from.name, from}
		case more && !at.node.mode.IsDir():
			return entry{}, posix.ErrNotDir
		}
	}
	return at, nil
}

// find is locate for a path that must exist.
func (f *FS) find(path string, follow bool) (entry, error) {
	at, err := f.locate(path, follow)
	if err == nil && at.node == nil {
		err = posix.ErrNotExist
	}
	return at, err
}

func (n *node) info(name string) posix.Info {
	info := posix.Info{Name: name, Mode: n.mode, Size: n.size(), ModTime: n.modTime, Inode: n.inode, Links: n.links}
	if n.mode.IsDir() {
		info.Size, info.Links = 4096, 2+n.subfolders
	}
	return info
}

// Stat describes the file at path, or with follow false, the link there.
func (f *FS) Stat(path string, follow bool) (posix.Info, error) {
	at, err := f.find(path, follow)
	if err != nil {
		return posix.Info{}, err
	}
	return at.node.info(""), nil
}

// ReadDir lists a folder, in byte order of the names.
func (f *FS) ReadDir(path string) ([]posix.Info, error) {
	at, err := f.find(path, true)
	if err != nil {
		return nil, err
	}
	if !at.node.mode.IsDir() {
		return nil, posix.ErrNotDir
	}
	infos := make([]posix.Info, 0, len(at.node.children))
	for _, name := range slices.Sorted(maps.Keys(at.node.children)) {
		infos = append(infos, at.node.children[name].info(name))
	}
	return infos, nil
}

// Readlink returns a symbolic link's target.
func (f *FS) Readlink(path string) (string, error) {
	at, err := f.find(path, false)
	if err != nil {
		return "", err
	}
	if !at.node.isLink() {
		return "", posix.ErrInvalid
	}
	return at.node.shared, nil
}

// Realpath resolves links and dots. The last name need not exist.
func (f *FS) Realpath(path string) (string, error) {
	at, err := f.locate(path, true)
	if err != nil {
		return "", err
	}
	return at.path(), nil
}
