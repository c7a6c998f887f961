package cases

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"skillslate/sandbox"
)

// Limits of a case's files, which leave a sandbox room to work.
const (
	maxFixtureBytes = 128 << 20
	maxFixtureFiles = 50_000
)

// files returns the contents of a folder, whose path starts from the cases file's.
func (l *loader) files(dir string) (_ sandbox.Tree, err error) {
	if dir == "" {
		return nil, nil
	}
	if dir = filepath.FromSlash(dir); !filepath.IsAbs(dir) {
		dir = filepath.Join(l.dir, dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, cmp.Or(err, fmt.Errorf("%s is a file; name the folder that holds it", dir))
	}
	if l.fixtures[dir] == nil {
		l.fixtures[dir], err = readTree(os.DirFS(dir))
	}
	return l.fixtures[dir], err
}

// readTree keeps a link as a link, so that it brings no other file of the host into a sandbox.
func readTree(root fs.FS) (sandbox.Tree, error) {
	files, size := sandbox.Tree{}, int64(0)
	return files, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxFixtureBytes || len(files) == maxFixtureFiles {
			return fmt.Errorf("over the limit of %d MiB in %d files", maxFixtureBytes>>20, maxFixtureFiles)
		}
		files[name], err = readFile(root, name, info.Mode())
		return err
	})
}

func readFile(root fs.FS, name string, mode fs.FileMode) (sandbox.File, error) {
	switch mode.Type() {
	case fs.ModeDir:
		return sandbox.File{Mode: fs.ModeDir}, nil
	case fs.ModeSymlink:
		target, err := fs.ReadLink(root, name)
		return sandbox.File{Mode: fs.ModeSymlink, Data: target}, err
	case 0:
		data, err := fs.ReadFile(root, name)
		if mode&0o100 != 0 {
			return sandbox.File{Data: string(data), Mode: 0o755}, err
		}
		return sandbox.File{Data: string(data)}, err
	}
	return sandbox.File{}, fmt.Errorf("%s is not a file, a folder or a link", name)
}
