// Package kernel is the host's side of the guest's system calls: files, standard streams and services.
// It is all that a guest can reach, and it trusts no argument.
package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/memfs"
	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/abi"
)

// A Kernel outlives the guests that it serves, so a trial's files survive a killed shell.
// It is not safe for concurrent use.
type Kernel struct {
	FS   *memfs.FS
	spec sandbox.Spec

	descriptors map[int64]any // a *memfs.Handle, or a service's response
	lastOpened  int64

	command    sandbox.Command
	outputLeft int64
	heldBack   []byte // what the persistent shell's jobs printed during fresh commands
	opened     []string
	seen       map[string]bool
}

var baseFiles = sandbox.Tree{
	"bin":            {Mode: fs.ModeSymlink | 0o777, Data: "usr/bin"},
	"dev/null":       {Mode: 0o666},
	"etc/group":      {Data: "root:x:0:\n"},
	"etc/hostname":   {Data: "sandbox\n"},
	"etc/passwd":     {Data: "root:x:0:0:root:/root:/bin/bash\n"},
	"root":           {Mode: fs.ModeDir | 0o700},
	"tmp":            {Mode: fs.ModeDir | fs.ModeSticky | 0o777},
	"usr/local/bin":  {Mode: fs.ModeDir},
	"var/log":        {Mode: fs.ModeDir},
	"var/tmp":        {Mode: fs.ModeDir | fs.ModeSticky | 0o777},
	"etc/os-release": {Data: "NAME=\"SkillSlate sandbox\"\nID=skillslate\n"},
}

// Programs returns the contents of [abi.BinDir]. The guest runs its programs by name;
// these files are for listings, and make a copy of one or a link to one work.
func Programs(names []string) sandbox.Tree {
	files := sandbox.Tree{}
	for _, name := range names {
		files[name] = sandbox.File{Mode: 0o755, Data: "#!/bin/sh\nexec " + path.Join(abi.BinDir, name) + " \"$@\"\n"}
	}
	return files
}

// New lays out a sandbox's files.
func New(spec sandbox.Spec, programs sandbox.Tree, now func() time.Time) (*Kernel, error) {
	files := memfs.New(spec.Limits.Disk, spec.Limits.Files, now)
	err := errors.Join(files.Put("/", baseFiles), files.Put(spec.Workdir, nil), files.Mount(abi.BinDir, programs))
	for _, dir := range slices.Sorted(maps.Keys(spec.ReadOnly)) {
		err = errors.Join(err, files.Mount(dir, spec.ReadOnly[dir]))
	}
	if err != nil {
		return nil, fmt.Errorf("laying out the sandbox: %w", err)
	}
	return &Kernel{FS: files, spec: spec, descriptors: map[int64]any{}, seen: map[string]bool{}}, nil
}

// Begin makes cmd the command that system calls belong to.
func (k *Kernel) Begin(cmd sandbox.Command) {
	cmd.Stdout, cmd.Stderr = cmp.Or(cmd.Stdout, io.Discard), cmp.Or(cmd.Stderr, io.Discard)
	k.command, k.outputLeft, k.opened = cmd, k.spec.Limits.Output, nil
	clear(k.seen)
	if !cmd.Fresh && len(k.heldBack) > 0 {
		_, _ = k.write(abi.SessionStreams+stdout, k.heldBack) // the command's own writes will meet any failure
		k.heldBack = nil
	}
}

// Opened returns the files that the command has opened for reading.
func (k *Kernel) Opened() []string { return k.opened }

// OutputSpent reports whether the command has printed more than its limit.
func (k *Kernel) OutputSpent() bool { return k.outputLeft < 0 }

// Syscall is an [abi.Syscall].
func (k *Kernel) Syscall(op abi.Op, x, y int64, s, t string, buf []byte) int64 {
	result, err := k.dispatch(op, x, y, s, t, buf)
	if err == nil || errors.Is(err, io.EOF) {
		return result
	}
	if errno, ok := errors.AsType[posix.Errno](err); ok {
		return -int64(errno)
	}
	return -int64(posix.ErrBrokenPipe) // only the command's own streams fail otherwise
}

func (k *Kernel) dispatch(op abi.Op, x, y int64, s, t string, buf []byte) (int64, error) {
	switch op {
	case abi.Open:
		return k.open(s, posix.Flags(x), fs.FileMode(y))
	case abi.Close:
		return 0, k.close(x)
	case abi.Read:
		return k.read(x, buf)
	case abi.Write:
		return k.write(x, buf)
	case abi.SeekSet, abi.Truncate, abi.Fstat:
		return k.onHandle(op, x, y, buf)
	case abi.Stat:
		info, err := k.FS.Stat(s, x == 1)
		return answer(buf, abi.AppendInfo(nil, info)), err
	case abi.ReadDir:
		infos, err := k.FS.ReadDir(s)
		var listing []byte
		for _, info := range infos {
			listing = abi.AppendInfo(listing, info)
		}
		return answer(buf, listing), err
	case abi.Readlink:
		target, err := k.FS.Readlink(s)
		return answer(buf, target), err
	case abi.Realpath:
		resolved, err := k.FS.Realpath(s)
		return answer(buf, resolved), err
	case abi.Mkdir:
		return 0, k.FS.Mkdir(s, fs.FileMode(x))
	case abi.Remove:
		return 0, k.FS.Remove(s)
	case abi.Rename:
		return 0, k.FS.Rename(s, t)
	case abi.Symlink:
		return 0, k.FS.Symlink(s, t)
	case abi.Link:
		return 0, k.FS.Link(s, t)
	case abi.Chmod:
		return 0, k.FS.Chmod(s, fs.FileMode(x))
	case abi.Chtime:
		return 0, k.FS.Chtime(s, time.Unix(0, x))
	case abi.Request:
		return k.request(s, t, buf)
	case abi.Script:
		return answer(buf, k.command.Script), nil
	case abi.Workdir:
		return answer(buf, k.spec.Workdir), nil
	case abi.Memory:
		return k.spec.Limits.Memory, nil
	}
	return 0, posix.ErrInvalid
}

func answer[T string | []byte](buf []byte, content T) int64 {
	if len(content) <= len(buf) {
		copy(buf, content)
	}
	return int64(len(content))
}
