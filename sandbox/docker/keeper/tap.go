//go:build linux

package main

import (
	"os"
	"sync"
	"syscall"
)

// A tap reads a non-blocking descriptor as data comes, and can be made to catch up at any moment.
type tap struct {
	mu     sync.Mutex
	fd     int // -1 once it has ended
	buffer []byte
	sink   func([]byte)
}

// tapReads bounds one catching up, which would never end against a busy writer. It covers the largest pipe.
const tapBuffer, tapReads = 32 << 10, 33

func newTap(fd int, sink func([]byte)) *tap {
	t := &tap{fd: fd, buffer: make([]byte, tapBuffer), sink: sink}
	go func() {
		file := os.NewFile(uintptr(fd), "tap")
		defer file.Close()
		raw, _ := file.SyscallConn() // fails only for a nil file
		for open := true; open; {
			_ = raw.Read(func(uintptr) bool {
				var emptied bool
				emptied, open = t.catchUp()
				return !emptied
			})
		}
	}()
	return t
}

// catchUp passes on what has been written so far.
func (t *tap) catchUp() (emptied, open bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := 0; i < tapReads && t.fd >= 0; i++ {
		switch n, err := syscall.Read(t.fd, t.buffer); {
		case n > 0:
			t.sink(t.buffer[:n])
		case err == syscall.EAGAIN:
			return true, true
		case err != syscall.EINTR:
			t.fd = -1
		}
	}
	return false, t.fd >= 0
}
