package harbor

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/skill"
)

// Limits of a text file, and of the files of one upload, which are held in memory.
const (
	maxTextBytes   = 1 << 20
	maxUploadBytes = 2 << 30
)

// A folder is a task's, on the host. Its methods take slash-separated paths within it.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

// open follows a link only within the folder, so that a task cannot bring other files of the host into a prompt or a sandbox.
func (f folder) open(name string) (*os.File, error) { return os.OpenInRoot(string(f), name) }

// holds refuses a link that leads out of the folder.
func (f folder) holds(name string) error {
	if !f.has(name) {
		return nil
	}
	file, err := f.open(name)
	if err != nil {
		return fmt.Errorf("%s: %w", f, err)
	}
	return file.Close()
}

func (f folder) read(name string, limit int64) (string, fs.FileMode, error) {
	info, err := os.Stat(f.path(name))
	switch {
	case err != nil:
		return "", 0, err
	case !info.Mode().IsRegular():
		return "", 0, fmt.Errorf("%s is not a plain file", f.path(name))
	case info.Size() > limit:
		return "", 0, fmt.Errorf("%s goes over a limit of size, by %d bytes", f.path(name), info.Size()-limit)
	}
	file, err := f.open(name)
	if err != nil {
		return "", 0, fmt.Errorf("%s: %w", f, err)
	}
	defer file.Close()
	var data strings.Builder
	data.Grow(int(info.Size()))
	_, err = io.Copy(&data, file)
	return data.String(), info.Mode(), err
}

// parseFile hands a text file to a parser, and names the file in any error.
func parseFile[T any](f folder, name string, parse func(text string) (T, error)) (parsed T, err error) {
	data, _, err := f.read(name, maxTextBytes)
	if err != nil {
		return parsed, err
	}
	text, err := skill.DecodeText([]byte(data))
	if err == nil {
		parsed, err = parse(text)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", f.path(name), err)
	}
	return parsed, err
}

// savedOnWindows matches a script that its first line would keep from starting.
var savedOnWindows = regexp.MustCompile(`\A(\x{FEFF}|[^\n]*\r\n)`)

// tree returns the files of those of the folders that exist, each laid over the last.
func (f folder) tree(dirs ...string) (sandbox.Tree, error) {
	files, left := sandbox.Tree{}, int64(maxUploadBytes)
	for _, dir := range dirs {
		if !f.has(dir) {
			continue
		}
		err := fs.WalkDir(os.DirFS(f.path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || name == "." {
				return err
			}
			files[name], err = f.file(path.Join(dir, name), entry, left)
			left -= int64(len(files[name].Data))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (f folder) file(name string, entry fs.DirEntry, limit int64) (sandbox.File, error) {
	switch info, err := os.Stat(f.path(name)); {
	case entry.IsDir():
		return sandbox.File{Mode: fs.ModeDir}, nil
	case entry.Name() == ".harborignore":
		return sandbox.File{}, fmt.Errorf("%w: %s", sandbox.ErrUnsupported, f.path(name))
	case entry.Type() == fs.ModeSymlink && (err != nil || info.IsDir()):
		target, err := os.Readlink(f.path(name))
		return sandbox.File{Mode: fs.ModeSymlink, Data: target}, err
	}
	data, mode, err := f.read(name, limit)
	isScript := path.Ext(name) == ".sh"
	if isScript && savedOnWindows.MatchString(data) {
		data, err = skill.DecodeText([]byte(data))
	}
	if isScript || mode&0o100 != 0 {
		return sandbox.File{Data: data, Mode: 0o755}, err
	}
	return sandbox.File{Data: data}, err
}

// MarshalJSON gives a hash of all the folder's files. They can be large, so they are read only when a digest is wanted.
func (f folder) MarshalJSON() ([]byte, error) {
	hash := sha256.New()
	err := fs.WalkDir(os.DirFS(string(f)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "__pycache__"):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(f.path(name))
			fmt.Fprintf(hash, "%q -> %q\n", name, target)
			return err
		case !entry.Type().IsRegular():
			return nil
		}
		file, err := os.Open(f.path(name))
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		fmt.Fprintf(hash, "%q %d %t\n", name, info.Size(), info.Mode()&0o100 != 0)
		_, err = io.Copy(hash, file)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f, err)
	}
	return json.Marshal(hash.Sum(nil))
}
