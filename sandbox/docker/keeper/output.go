//go:build linux

package main

import (
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/moby/sys/user"

	"skillslate/sandbox/docker/wire"
)

// An output is the stdout and stderr of a shell, and of the jobs that it leaves running.
type output struct {
	taps []*tap
	ends [2]*os.File // the shell's

	mu       sync.Mutex
	send     sender // nil between commands
	room     int64
	overflow chan struct{}
	held     []wire.Reply // for the next command
}

// maxHeld bounds what jobs can write between commands; the rest is dropped.
const maxHeld = 1 << 20

func newOutput(who *user.ExecUser) (*output, error) {
	o := &output{room: maxHeld}
	for i, piece := range []func([]byte) wire.Reply{
		func(data []byte) wire.Reply { return wire.Reply{Stdout: data} },
		func(data []byte) wire.Reply { return wire.Reply{Stderr: data} },
	} {
		var pipe [2]int
		if err := syscall.Pipe2(pipe[:], syscall.O_CLOEXEC); err != nil {
			return nil, err
		}
		// The owner can open it again as /dev/stdout.
		if err := errors.Join(syscall.SetNonblock(pipe[0], true), syscall.Fchown(pipe[1], who.Uid, who.Gid)); err != nil {
			return nil, err
		}
		o.ends[i] = os.NewFile(uintptr(pipe[1]), "output")
		o.taps = append(o.taps, newTap(pipe[0], func(data []byte) {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.pass(piece(data))
		}))
	}
	return o, nil
}

func (o *output) pass(piece wire.Reply) {
	room := o.room
	if o.room -= int64(len(piece.Stdout) + len(piece.Stderr)); room < 0 {
		return
	}
	piece.Stdout, piece.Stderr = piece.Stdout[:min(int64(len(piece.Stdout)), room)], piece.Stderr[:min(int64(len(piece.Stderr)), room)]
	if o.send == nil {
		o.held = append(o.held, wire.Reply{Stdout: slices.Clone(piece.Stdout), Stderr: slices.Clone(piece.Stderr)})
		return
	}
	_ = o.send(piece) // it fails only once the request is interrupted
	if o.room < 0 {
		close(o.overflow)
	}
}

// attach sends on what is held and all that follows. The channel is closed if that comes to more than limit bytes.
func (o *output) attach(send sender, limit int64) <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.send, o.room, o.overflow = send, limit, make(chan struct{})
	for _, piece := range o.held {
		o.pass(piece)
	}
	o.held = nil
	return o.overflow
}

// detach sends what is still in the pipes. What follows is held for the next command if there will be one, or dropped.
func (o *output) detach(hold bool) (overflowed bool) {
	for _, t := range o.taps {
		t.catchUp()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	overflowed = o.room < 0
	if o.send, o.room = nil, -1; hold {
		o.room = maxHeld
	}
	return overflowed
}
