package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

// A Tree holds files by slash-separated relative path. Parent folders need no entries.
type Tree map[string]File

// A File is a regular file, a folder or a symbolic link, as its Mode says.
type File struct {
	Data    string      // contents, or a link's target
	Mode    fs.FileMode // without permission bits, 0644 for a file and 0755 for a folder
	ModTime time.Time   // zero for the sandbox's present
}

// Perm returns the permission bits that the file has once it is in a sandbox.
func (f File) Perm() fs.FileMode {
	switch {
	case f.Mode.Perm() != 0:
		return f.Mode.Perm()
	case f.Mode.IsRegular():
		return 0o644
	case f.Mode.IsDir():
		return 0o755
	}
	return 0o777
}

// Copyable leaves out what Get can return and Put cannot take: pipes, sockets, files without their contents, and names that are not UTF-8.
func (t Tree) Copyable() Tree {
	kept := maps.Clone(t)
	maps.DeleteFunc(kept, func(name string, file File) bool { return !file.CopyableAs(name) })
	return kept
}

// CopyableAs reports whether Put can take the file under that name.
func (f File) CopyableAs(name string) bool {
	return fs.ValidPath(name) && f.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0
}

// Save writes the files into a folder of the host, and nowhere outside it.
func (t Tree) Save(dir string) (err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if err := t[name].save(root, name); err != nil {
			return err
		}
	}
	return nil
}

func (f File) save(root *os.Root, name string) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch f.Mode.Type() {
	case fs.ModeDir:
		return root.MkdirAll(name, f.Perm())
	case fs.ModeSymlink:
		return root.Symlink(f.Data, name)
	}
	return errors.Join(root.WriteFile(name, []byte(f.Data), f.Perm()), root.Chtimes(name, f.ModTime, f.ModTime))
}

// Digest is a hash of the names, contents, modes and times of the files.
func (t Tree) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t)) {
		file := t[name]
		fmt.Fprintf(hash, "%q %o %d %d\n", name, file.Mode, file.ModTime.Unix(), len(file.Data))
		hash.Write([]byte(file.Data))
	}
	return hex.EncodeToString(hash.Sum(nil))
}
