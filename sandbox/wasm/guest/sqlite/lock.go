package sqlite

import (
	"sync"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"skillslate/sandbox/wasm/guest/proc"
)

// held stands in for the kernel's table of file locks, without which two processes could corrupt a database.
var held = struct {
	sync.Mutex
	locks map[*lock]bool
}{locks: map[*lock]bool{}}

type fileID struct {
	machine *proc.Machine
	inode   uint64
}

// A lock is one connection's hold on a file.
type lock struct {
	file  fileID
	level vfs.LockLevel
}

// rival returns the highest level at which another connection holds the file.
func (l *lock) rival() (level vfs.LockLevel) {
	for other := range held.locks {
		if other != l && other.file == l.file {
			level = max(level, other.level)
		}
	}
	return level
}

func (l *lock) Lock(level vfs.LockLevel) error {
	held.Lock()
	defer held.Unlock()
	switch rival := l.rival(); {
	case level <= l.level:
		return nil
	case rival >= vfs.LOCK_PENDING, level > vfs.LOCK_SHARED && rival == vfs.LOCK_RESERVED:
		return sqlite3.BUSY
	case level == vfs.LOCK_EXCLUSIVE && rival == vfs.LOCK_SHARED:
		l.level = vfs.LOCK_PENDING
		return sqlite3.BUSY
	}
	l.level, held.locks[l] = level, true
	return nil
}

func (l *lock) Unlock(level vfs.LockLevel) error {
	held.Lock()
	defer held.Unlock()
	if l.level = min(l.level, level); l.level == vfs.LOCK_NONE {
		delete(held.locks, l)
	}
	return nil
}

func (l *lock) CheckReservedLock() (bool, error) {
	held.Lock()
	defer held.Unlock()
	return max(l.level, l.rival()) >= vfs.LOCK_RESERVED, nil
}
