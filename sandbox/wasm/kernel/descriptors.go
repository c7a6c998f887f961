package kernel

import (
	"io"
	"io/fs"

	"skillslate/sandbox/memfs"
	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/abi"
)

const (
	stdin, stdout, stderr = 0, 1, 2

	maxDescriptors = 1024
)

// install gives an open file a descriptor. None is used twice, so a stale one can name no other file.
func (k *Kernel) install(file any) int64 {
	k.lastOpened++
	k.descriptors[stderr+k.lastOpened] = file
	return stderr + k.lastOpened
}

func (k *Kernel) open(path string, flags posix.Flags, perm fs.FileMode) (int64, error) {
	if len(k.descriptors) >= maxDescriptors {
		return 0, posix.ErrTooManyFiles
	}
	handle, err := k.FS.Open(path, flags, perm)
	if err != nil {
		return 0, err
	}
	// Renaming one file again and again could otherwise grow the list without end.
	tracked := len(k.opened) < k.spec.Limits.Files || handle.Mounted()
	if flags&posix.Read != 0 && tracked && !k.seen[handle.Path] {
		k.seen[handle.Path] = true
		k.opened = append(k.opened, handle.Path)
	}
	return k.install(handle), nil
}

func (k *Kernel) close(fd int64) error {
	file, ok := k.descriptors[fd]
	if !ok {
		return posix.ErrBadFile
	}
	if handle, ok := file.(*memfs.Handle); ok {
		handle.Release()
	}
	delete(k.descriptors, fd)
	return nil
}

// CloseAll closes what a guest that is gone left open.
func (k *Kernel) CloseAll() {
	for fd := range k.descriptors {
		_ = k.close(fd) // fails only for a descriptor that is not in the table
	}
}

func (k *Kernel) read(fd int64, buf []byte) (int64, error) {
	source, ok := k.descriptors[fd].(io.Reader)
	switch {
	case fd == stdin && k.command.Stdin == nil:
		return 0, io.EOF
	case fd == stdin:
		source = k.command.Stdin
	case !ok:
		return 0, posix.ErrBadFile
	}
	n, err := io.ReadAtLeast(source, buf, min(len(buf), 1))
	return int64(n), err
}

func (k *Kernel) write(fd int64, buf []byte) (int64, error) {
	sink, ok := k.descriptors[fd].(io.Writer)
	if fd == stdout || fd == stderr {
		if sink = k.command.Stdout; fd == stderr {
			sink = k.command.Stderr
		}
		allowed := min(int64(len(buf)), max(k.outputLeft, 0))
		k.outputLeft -= int64(len(buf))
		buf = buf[:allowed]
	} else if !ok {
		return 0, posix.ErrBadFile
	}
	n, err := sink.Write(buf)
	return int64(n), err
}

func (k *Kernel) onHandle(op abi.Op, fd, number int64, buf []byte) (int64, error) {
	handle, ok := k.descriptors[fd].(*memfs.Handle)
	switch {
	case !ok:
		return 0, posix.ErrInvalid
	case op == abi.SeekSet:
		return 0, handle.SeekTo(number)
	case op == abi.Truncate:
		return 0, handle.Truncate(number)
	}
	return answer(buf, abi.AppendInfo(nil, handle.Stat())), nil
}
