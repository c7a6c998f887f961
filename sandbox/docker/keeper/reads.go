//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// reads has the files that were opened in some read-only folders, by whatever name or program.
type reads struct {
	events  *tap             // nil with no folders
	folders map[int32]string // by watch

	mu     sync.Mutex
	opened []string
	seen   map[string]bool
}

func watch(roots []string) (*reads, error) {
	r := &reads{folders: map[int32]string{}, seen: map[string]bool{}}
	if len(roots) == 0 {
		return r, nil
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("watching for reads: %w; lower --jobs, or raise fs.inotify.max_user_instances on the engine's machine", err)
	}
	for _, root := range roots {
		err := filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			id, err := unix.InotifyAddWatch(fd, dir, unix.IN_OPEN)
			r.folders[int32(id)] = dir
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("watching %s for reads: %w", root, err)
		}
	}
	r.events = newTap(fd, r.note)
	return r, nil
}

func (r *reads) note(events []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(events) > 0 {
		var event unix.InotifyEvent
		head, _ := binary.Decode(events, binary.NativeEndian, &event) // the kernel gives whole events
		name := string(bytes.TrimRight(events[head:head+int(event.Len)], "\x00"))
		events = events[head+int(event.Len):]
		if file := r.folders[event.Wd] + "/" + name; event.Mask == unix.IN_OPEN && !r.seen[file] {
			r.opened, r.seen[file] = append(r.opened, file), true
		}
	}
}

// take returns the files opened since it was last called.
func (r *reads) take() []string {
	if r.events != nil {
		r.events.catchUp()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	opened := r.opened
	r.opened = nil
	clear(r.seen)
	return opened
}
