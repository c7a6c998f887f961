package memfs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"skillslate/sandbox"
	"skillslate/sandbox/posix"
)

// Put adds files under dir, replacing those of the same names. Their contents are shared, not copied.
func (f *FS) Put(dir string, files sandbox.Tree) error {
	if _, err := f.mkdirAll(dir); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	// In order, so that inode numbers are the same in every run.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := f.putFile(dir, name, files[name]); err != nil {
			return fmt.Errorf("%s/%s: %w", dir, name, err)
		}
	}
	return nil
}

func (f *FS) putFile(dir, name string, file sandbox.File) error {
	if !fs.ValidPath(name) {
		return posix.ErrInvalid
	}
	parentName, base := path.Split(name)
	parent, err := f.mkdirAll(dir + "/" + parentName)
	if err != nil {
		return err
	}
	n := parent.children[base]
	if n == nil || !n.mode.IsDir() {
		if n != nil {
			f.detach(entry{parent, base, n})
		}
		n = f.newNode(file.Mode.Type())
		n.shared = file.Data
		if err := f.attach(entry{parent, base, nil}, n); err != nil {
			return err
		}
	} else if !file.Mode.IsDir() {
		return posix.ErrIsDir
	}
	n.mode = file.Mode | file.Perm()
	if !file.ModTime.IsZero() {
		n.modTime = file.ModTime
	}
	return nil
}

func (f *FS) mkdirAll(dir string) (*node, error) {
	if at, err := f.find(dir+"/", true); !errors.Is(err, posix.ErrNotExist) {
		return at.node, err
	}
	dir = path.Clean(dir)
	if _, err := f.mkdirAll(path.Dir(dir)); err != nil {
		return nil, err
	}
	n := f.newNode(fs.ModeDir | 0o755)
	return n, f.create(dir, n)
}

// Mount is Put for files that can then be neither changed nor moved.
func (f *FS) Mount(dir string, files sandbox.Tree) error {
	if err := f.Put(dir, files); err != nil {
		return err
	}
	top, err := f.find(dir, true)
	if err != nil {
		return err
	}
	seal(top.node)
	f.mounts = append(f.mounts, top.node)
	return nil
}

func seal(n *node) {
	n.readOnly = true
	for _, child := range n.children {
		seal(child)
	}
}

// Get returns all that lies under dir. It does not follow the links that it meets there.
func (f *FS) Get(dir string) sandbox.Tree {
	files := sandbox.Tree{}
	if at, err := f.find(dir, true); err == nil && at.node.mode.IsDir() {
		collect(files, "", at.node)
	} else if err == nil {
		files["."] = at.node.export()
	}
	return files
}

func collect(files sandbox.Tree, prefix string, dir *node) {
	if len(prefix) >= maxPath {
		return // renaming can nest folders past what any path reaches
	}
	for name, n := range dir.children {
		files[prefix+name] = n.export()
		if n.mode.IsDir() {
			collect(files, prefix+name+"/", n)
		}
	}
}

func (n *node) export() sandbox.File {
	if n.own != nil {
		// Once for the file, however many names it has.
		n.shared, n.own = string(n.own), nil
	}
	return sandbox.File{Data: n.shared, Mode: n.mode, ModTime: n.modTime}
}
