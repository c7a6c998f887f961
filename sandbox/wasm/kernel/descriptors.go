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
	firstFile             = abi.FreshStreams + 3

	maxDescriptors = 1024
	maxHeldBack    = 64 << 10
)

// install gives an open file a descriptor. None is used twice, so a stale one can name no other file.
func (k *Kernel) install(file any) int64 {
	k.lastOpened++
	k.descriptors[firstFile+k.lastOpened] = file
	return firstFile + k.lastOpened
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

// stream returns which of the command's streams fd is: none of the three, if it is another shell's.
func (k *Kernel) stream(fd int64) int64 {
	if k.command.Fresh {
		return fd - abi.FreshStreams
	}
	return fd - abi.SessionStreams
}

func (k *Kernel) read(fd int64, buf []byte) (int64, error) {
	source, ok := k.descriptors[fd].(io.Reader)
	switch {
	case k.stream(fd) == stdin && k.command.Stdin != nil:
		source = k.command.Stdin
	case fd < firstFile:
		return 0, io.EOF
	case !ok:
		return 0, posix.ErrBadFile
	}
	n, err := io.ReadAtLeast(source, buf, min(len(buf), 1))
	return int64(n), err
}

func (k *Kernel) write(fd int64, buf []byte) (int64, error) {
	sink, ok := k.descriptors[fd].(io.Writer)
	switch stream := k.stream(fd); {
	case stream == stdout, stream == stderr:
		if sink = k.command.Stdout; stream == stderr {
			sink = k.command.Stderr
		}
		allowed := min(int64(len(buf)), max(k.outputLeft, 0))
		k.outputLeft -= int64(len(buf))
		buf = buf[:allowed]
	case fd < firstFile:
		k.heldBack = append(k.heldBack, buf[:min(len(buf), maxHeldBack-len(k.heldBack))]...)
		return int64(len(buf)), nil
	case !ok:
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
