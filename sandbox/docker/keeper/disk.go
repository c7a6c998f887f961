//go:build linux

package main

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A quota bounds what a container adds to the engine's disk. The engine's own needs a file system that few machines have.
type quota struct {
	mu       sync.Mutex // held while an overrun is dealt with
	overruns int
}

const quotaInterval = 250 * time.Millisecond

// watch never returns. A count of the container's files is slow, so it waits until the whole disk has lost enough room to call for one.
func (q *quota) watch(limit int64, since time.Time) {
	room, mostFree := limit, freeBytes()
	for range time.Tick(quotaInterval) {
		free := freeBytes()
		if mostFree = max(mostFree, free); mostFree-free < room {
			continue
		}
		used, large := writtenSince(since)
		if used > limit {
			used -= q.relieve(large, used-limit/2)
		}
		room, mostFree = max(limit-used, limit/16), free
	}
}

func freeBytes() int64 {
	var disk syscall.Statfs_t
	_ = syscall.Statfs("/", &disk) // the root is always there
	return int64(disk.Bfree) * disk.Bsize
}

// A usage is the disk that a file takes, which for a sparse one is less than its size.
type usage struct {
	name  string
	bytes int64
}

// writtenSince returns the disk taken by the files that have changed since then, and the large ones among them.
func writtenSince(since time.Time) (total int64, large []usage) {
	const block, largeBytes = 512, 1 << 20
	linked := map[[2]uint64]bool{}
	_ = filepath.Walk("/", func(name string, info fs.FileInfo, err error) error {
		if name == "/proc" || name == "/sys" || name == "/dev" {
			return fs.SkipDir
		} else if err != nil {
			return nil //nolint:nilerr // it has just been removed
		}
		stat := info.Sys().(*syscall.Stat_t)
		inode, bytes := [2]uint64{stat.Dev, stat.Ino}, stat.Blocks*block
		if time.Unix(stat.Ctim.Unix()).Before(since) || linked[inode] {
			return nil
		}
		if total += bytes; bytes >= largeBytes {
			large = append(large, usage{name, bytes})
		}
		if stat.Nlink > 1 {
			linked[inode] = true
		}
		return nil
	})
	return total, large
}

// relieve ends the agent's processes, and empties the largest files until it has freed what is wanted.
func (q *quota) relieve(files []usage, wanted int64) (freed int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.overruns++
	end(isAgents)
	slices.SortFunc(files, func(a, b usage) int { return cmp.Compare(b.bytes, a.bytes) })
	for _, file := range files {
		if freed < wanted && os.Truncate(file.name, 0) == nil {
			freed += file.bytes
		}
	}
	return freed
}

// count returns the number of overruns, once any that is under way has been dealt with.
func (q *quota) count() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.overruns
}
