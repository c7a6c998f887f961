package docker

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"
)

// inlineName is where a build's context has a Dockerfile that was given as text.
const inlineName = ".skillslate.Dockerfile"

// writeContext writes a build's context as a tar file. Without times, it is the same for the same content.
func (r recipe) writeContext(w io.Writer, withTimes bool) error {
	files := tar.NewWriter(w)
	if r.dockerfile != "" {
		if err := addFile(files, inlineName, 0o644, []byte(r.dockerfile)); err != nil {
			return err
		}
	}
	if r.dir != "" {
		ignored, err := r.ignored()
		if err != nil {
			return err
		}
		if err := (archiver{files: files, ignored: ignored, withTimes: withTimes}).add(r.dir, "."); err != nil {
			return err
		}
	}
	return files.Close()
}

func (r recipe) ignored() (*patternmatcher.PatternMatcher, error) {
	const name = ".dockerignore"
	file, err := os.OpenInRoot(r.dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	patterns, err := ignorefile.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return patternmatcher.New(append(patterns, "!"+name, "!"+r.file)) // the engine needs these two
}

func addFile(files *tar.Writer, name string, mode int64, data []byte) error {
	if err := files.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(data))}); err != nil {
		return err
	}
	_, err := files.Write(data)
	return err
}

// An archiver writes files of the host as root's. It follows no link among them.
type archiver struct {
	files     *tar.Writer
	ignored   *patternmatcher.PatternMatcher // may be nil
	withTimes bool
}

// add writes a file or a folder under a name.
func (a archiver) add(root, as string) error {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	return filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		inside, err := filepath.Rel(root, file)
		name := path.Join(as, filepath.ToSlash(inside))
		if err != nil || name == "." {
			return err
		}
		if a.ignored != nil {
			if skip, err := a.ignored.MatchesOrParentMatches(name); skip || err != nil {
				return err
			}
		}
		return a.addEntry(file, name, info)
	})
}

func (a archiver) addEntry(file, name string, info fs.FileInfo) (err error) {
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: time.Unix(0, 0)}
	if a.withTimes {
		header.ModTime = info.ModTime()
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag = tar.TypeDir
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = os.Readlink(file); err != nil {
			return err
		}
	case 0:
		header.Size = info.Size()
	default:
		return nil // a socket or a device
	}
	if err := a.files.WriteHeader(header); err != nil || header.Size == 0 {
		return err
	}
	data, err := os.Open(file)
	if err != nil {
		return err
	}
	defer data.Close()
	_, err = io.Copy(a.files, data)
	return err
}
