//go:build linux

package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"skillslate/sandbox/docker/wire"
)

func put(request wire.Put, contents io.Reader) error {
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
		if err := putFile(path.Join(request.Dir, file.Name), file, contents); err != nil {
			return err
		}
	}
	return nil
}

// putFile replaces what has the name, and so writes through no link or pipe that was left there.
func putFile(name string, file wire.File, contents io.Reader) error {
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
		return os.Symlink(file.Link, name)
	case fs.ModeDir:
		err = os.MkdirAll(name, 0o700)
	default:
		err = writeFile(name, contents, file.Size)
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(name, file.Mode), os.Chtimes(name, file.ModTime, file.ModTime))
}

func writeFile(name string, contents io.Reader, size int64) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, contents, size)
	return errors.Join(err, file.Close())
}

// get sends what lies under root. It leaves out what it cannot find, which the agent has removed or nested too deep.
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
			file.Link, _ = os.Readlink(name)
		case !info.Mode().IsRegular():
		case info.Size() > room || sendFile(name, info.Size(), send) != nil:
			file.Mode |= fs.ModeIrregular
		default:
			room -= info.Size()
		}
		return send(wire.Reply{File: &file})
	})
}

// sendFile neither waits nor reads on, should the file have changed since it was measured.
func sendFile(name string, size int64, send sender) error {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(send, io.LimitReader(file, size))
	return err
}

func (send sender) Write(data []byte) (int, error) { return len(data), send(wire.Reply{Stdout: data}) }
