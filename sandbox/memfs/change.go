package memfs

import (
	"io/fs"
	"strings"
	"time"

	"skillslate/sandbox/posix"
)

// attach gives n the vacant name at.
func (f *FS) attach(at entry, n *node) error {
	switch {
	case at.node != nil:
		return posix.ErrExist
	case at.dir.readOnly:
		return posix.ErrReadOnly
	case f.freeNames == 0, n.links == 0 && n.size() > f.freeBytes:
		return posix.ErrNoSpace
	}
	if n.links++; n.links == 1 {
		f.freeBytes -= n.size()
	}
	f.freeNames--
	f.place(at, n)
	return nil
}

func (f *FS) place(at entry, n *node) {
	at.dir.children[at.name] = n
	at.dir.modTime = f.now()
	n.parent, n.name = at.dir, at.name
	if n.mode.IsDir() {
		at.dir.subfolders++
	}
}

func (f *FS) unplace(at entry) {
	delete(at.dir.children, at.name)
	at.dir.modTime = f.now()
	if at.node.mode.IsDir() {
		at.dir.subfolders--
	}
}

func (f *FS) detach(at entry) {
	f.unplace(at)
	at.node.links--
	f.freeNames++
	f.reclaim(at.node)
}

// reclaim frees a file's bytes once it has no name and nobody holds it open.
func (f *FS) reclaim(n *node) {
	if n.links == 0 && n.handles == 0 {
		f.freeBytes += n.size()
	}
}

func (f *FS) create(path string, n *node) error {
	at, err := f.locate(path, false)
	if err != nil {
		return err
	}
	return f.attach(at, n)
}

// Mkdir makes one folder.
func (f *FS) Mkdir(path string, perm fs.FileMode) error {
	return f.create(path, f.newNode(fs.ModeDir|perm&^fs.ModeType))
}

// Symlink makes path a symbolic link to target.
func (f *FS) Symlink(target, path string) error {
	if target == "" {
		return posix.ErrNotExist
	}
	if len(target) >= maxPath {
		return posix.ErrNameTooLong
	}
	n := f.newNode(fs.ModeSymlink | 0o777)
	n.shared = target
	return f.create(path, n)
}

// Link makes path another name for the file at existing.
func (f *FS) Link(existing, path string) error {
	at, err := f.find(existing, false)
	switch {
	case err != nil:
		return err
	case at.node.mode.IsDir():
		return posix.ErrNotPermitted
	case at.node.readOnly:
		// A second name would let a skill be read unseen.
		return posix.ErrCrossDevice
	}
	return f.create(path, at.node)
}

// findWritable is find for a node that is about to change.
func (f *FS) findWritable(path string, follow bool) (entry, error) {
	at, err := f.find(path, follow)
	if err == nil && at.node.readOnly {
		err = posix.ErrReadOnly
	}
	return at, err
}

// findName is findWritable for a name that is about to go. A final slash does not lead through a link, as it does elsewhere.
func (f *FS) findName(path string) (entry, error) {
	if name := strings.TrimRight(path, "/"); name != path {
		if at, err := f.find(name, false); err == nil && at.node.isLink() {
			return at, posix.ErrNotDir
		}
	}
	return f.findWritable(path, false)
}

// Remove removes a file, a link or an empty folder.
func (f *FS) Remove(path string) error {
	at, err := f.findName(path)
	switch {
	case err != nil:
		return err
	case at.node == f.root:
		return posix.ErrBusy
	case len(at.node.children) > 0:
		return posix.ErrNotEmpty
	}
	f.detach(at)
	return nil
}

// Rename moves a file or folder, replacing what it may.
func (f *FS) Rename(oldPath, newPath string) error {
	from, err := f.findName(oldPath)
	if err != nil {
		return err
	}
	to, err := f.locate(newPath, false)
	if err != nil || to.node == from.node {
		return err
	}
	if err := f.checkMove(from.node, to); err != nil {
		return err
	}
	if to.node != nil {
		f.detach(to)
	}
	f.unplace(from)
	f.place(to, from.node)
	return nil
}

func (f *FS) checkMove(n *node, to entry) error {
	for dir := to.dir; dir != f.root; dir = dir.parent {
		if dir == n {
			return posix.ErrInvalid
		}
	}
	switch {
	case f.holdsMount(n):
		return posix.ErrBusy
	case to.dir.readOnly, to.node != nil && to.node.readOnly:
		return posix.ErrReadOnly
	case to.node == nil:
		return nil
	case n.mode.IsDir() && !to.node.mode.IsDir():
		return posix.ErrNotDir
	case !n.mode.IsDir() && to.node.mode.IsDir():
		return posix.ErrIsDir
	case len(to.node.children) > 0:
		return posix.ErrNotEmpty
	}
	return nil
}

// holdsMount reports whether moving n would move a mount, whose files are known by their paths.
func (f *FS) holdsMount(n *node) bool {
	for _, dir := range f.mounts {
		for ; dir != f.root; dir = dir.parent {
			if dir == n {
				return true
			}
		}
	}
	return n == f.root
}

// Chmod sets permission bits.
func (f *FS) Chmod(path string, perm fs.FileMode) error {
	at, err := f.findWritable(path, true)
	if err == nil {
		at.node.mode = at.node.mode.Type() | perm&^fs.ModeType
	}
	return err
}

// Chtime sets the time of last change.
func (f *FS) Chtime(path string, modTime time.Time) error {
	at, err := f.findWritable(path, true)
	if err == nil {
		at.node.modTime = modTime
	}
	return err
}
