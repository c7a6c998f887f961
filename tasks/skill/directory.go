package skill

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readSkill parses one of the folder's files. It opens nothing but a regular file, since a pipe would never answer.
func (d *directory) readSkill(main dirEntry, folder string, parse parser) (*Skill, error) {
	path := join(d.path, main.name)
	if main.kind == fs.ModeSymlink {
		var err error
		if main.kind, err = linkedKind(path); err != nil {
			return nil, err
		}
	}
	if !main.kind.IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := d.open(main.name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s, err := parse(folder, file)
	if err != nil {
		return nil, err
	}
	s.Path, s.alone = path, len(d.entries) == 1
	return s, nil
}

// linkedKind follows a link to Markdown only. Any text loads as a skill, so a link to a file of keys would send them to a model.
func linkedKind(link string) (fs.FileMode, error) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		return 0, err
	}
	if !strings.EqualFold(filepath.Ext(target), ".md") {
		return 0, errors.New("a link to a file whose name does not end in .md")
	}
	info, err := os.Stat(target)
	if err != nil {
		return 0, err
	}
	return info.Mode().Type(), nil
}

// parseWhole is [Parse] as a [parser].
func parseWhole(folder string, file io.Reader) (*Skill, error) {
	data := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(data)
	data.Reset()
	if size, err := data.ReadFrom(io.LimitReader(file, maxTextBytes+1)); err != nil {
		return nil, err
	} else if size > maxTextBytes {
		return nil, fmt.Errorf("over the limit of %d bytes", maxTextBytes)
	}
	return Parse(folder, data.Bytes())
}
