//go:build linux

package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"skillslate/sandbox/docker/wire"
)

func put(request wire.Put) error {
	if err := os.MkdirAll(request.Dir, 0o755); err != nil {
		return err
	}
	if request.Empty {
		entries, err := os.ReadDir(request.Dir)
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(path.Join(request.Dir, entry.Name())))
		}
		if err != nil {
			return err
		}
	}
	for _, file := range request.Files {
		if err := putFile(path.Join(request.Dir, file.Name), file); err != nil {
			return err
		}
	}
	return nil
}

// putFile replaces what has the name, and so writes through no link or pipe that was left there.
func putFile(name string, file wire.File) error {
	err := os.MkdirAll(path.Dir(name), 0o755)
	if err != nil {
		return err
	}
	if !file.Mode.IsDir() {
		if err := os.RemoveAll(name); err != nil {
			return err
		}
	} else if info, err := os.Stat(name); err != nil || !info.IsDir() {
		_ = os.Remove(name) // there may be nothing
	}
	switch file.Mode.Type() {
	case fs.ModeSymlink:
		return os.Symlink(file.Data, name)
	case fs.ModeDir:
		err = os.MkdirAll(name, 0o700)
	default:
		err = os.WriteFile(name, []byte(file.Data), 0o600)
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(name, file.Mode), os.Chtimes(name, file.ModTime, file.ModTime))
}

// get sends what lies under root. It leaves out what cannot be read, which the agent has removed or nested too deep.
func get(root string, send sender) error {
	root, _ = filepath.EvalSymlinks(root)
	room := int64(wire.MaxGet)
	return filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err != nil || name == root && info.IsDir() {
			return nil //nolint:nilerr // left out
		}
		file := wire.File{Mode: info.Mode(), ModTime: info.ModTime()}
		file.Name, _ = filepath.Rel(root, name)
		switch {
		case info.Mode().Type() == fs.ModeSymlink:
			file.Data, err = os.Readlink(name)
		case info.Mode().IsRegular() && info.Size() > room:
			file.Mode |= fs.ModeIrregular
		case info.Mode().IsRegular():
			file.Data, err = readFile(name, info.Size())
			room -= info.Size()
		}
		if err != nil {
			return nil //nolint:nilerr // left out
		}
		return send(wire.Reply{File: &file})
	})
}

// readFile neither waits nor reads on, should the file have changed since it was measured.
func readFile(name string, size int64) (string, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var data strings.Builder
	data.Grow(int(size))
	_, err = io.Copy(&data, io.LimitReader(file, size))
	return data.String(), err
}
