package skill

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillslate/sandbox"
)

// Limits of one skill's folder. Sixteen of them fit a sandbox's quota with room to work.
const (
	maxFolderBytes = 12 << 20
	maxFolderFiles = 5000
)

// attachFolder gives a skill on disk its other files.
func (s *Skill) attachFolder() {
	if s.alone {
		s.setFiles(func() (sandbox.Tree, error) { return nil, nil })
		return
	}
	dir := folder(filepath.Dir(s.Path))
	s.setFiles(dir.read)
	s.check = sync.OnceValue(func() error {
		_, err := dir.read()
		return err
	})
}

// fault says why a skill's folder cannot be read, if it cannot.
func (s *Skill) fault() error {
	if s.check == nil {
		return nil
	}
	return s.check()
}

type folder string

// read returns a skill's other files. It leaves out hidden files, which is where keys are kept; links,
// which could bring any file of the host into a sandbox; and the folders of other skills.
func (f folder) read() (sandbox.Tree, error) {
	root := os.DirFS(string(f))
	files, size := sandbox.Tree{}, int64(0)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"
		if entry.IsDir() && hidden {
			return fs.SkipDir
		} else if entry.IsDir() {
			entries, err := fs.ReadDir(root, name)
			if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isMain(e.Name(), e.IsDir()) }) {
				return fs.SkipDir
			}
			return err
		}
		if hidden || !entry.Type().IsRegular() || strings.EqualFold(name, FileName) {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxFolderBytes || len(files) >= maxFolderFiles {
			return fmt.Errorf("over the limit of %d MiB in %d files", maxFolderBytes>>20, maxFolderFiles)
		}
		data, err := fs.ReadFile(root, name)
		file := sandbox.File{Data: string(data)}
		if info.Mode()&0o100 != 0 {
			file.Mode = 0o755
		}
		files[name] = file
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("its folder: %w", err)
	}
	return files, nil
}
