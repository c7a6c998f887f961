//go:build linux

package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// serverStartUp is how long a process that is still at work gets to open its socket.
const serverStartUp = 3 * time.Second

func (k *keeper) freeze() {
	if !k.setup.KeepServers {
		end(isAgents)
		k.endSession()
		return
	}
	k.endSession()
	awaitIdle(serverStartUp, func(p process) bool { return p.isAgents() && !p.holdsAny(sockets()) })
	stopped, all, open := stop(isAgents), processes(), sockets()
	k.paused = slices.DeleteFunc(stopped, func(pid int) bool {
		serves := all.descends(all[pid], func(p process) bool { return p.holdsAny(open) })
		if serves {
			signalAll([]int{pid}, syscall.SIGCONT)
		}
		return serves
	})
}

func (k *keeper) resume() {
	signalAll(k.paused, syscall.SIGCONT)
	k.paused = nil
}

// sockets returns the network's sockets and the Unix ones that have a path, as /proc names them.
func sockets() map[string]bool {
	open := map[string]bool{}
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6", "unix"} {
		inode := 9
		if table == "unix" {
			inode = 6 // the path follows
		}
		for line := range strings.Lines(string(procFile(os.Getpid(), "net/"+table))) {
			if fields := strings.Fields(line); len(fields) > inode+1 {
				open["socket:["+fields[inode]+"]"] = true
			}
		}
	}
	return open
}

// holdsAny reports whether the process has one of the sockets. One that has given up root, as servers
// do, cannot be looked into, and is taken to have one.
func (p process) holdsAny(sockets map[string]bool) bool {
	var owner syscall.Stat_t
	if syscall.Stat(fmt.Sprintf("/proc/%d", p.pid), &owner) != nil {
		return false
	}
	// In a container, even root sees the descriptors of its own user alone.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	actAs(owner.Uid, owner.Gid)
	defer actAs(0, 0)

	dir := fmt.Sprintf("/proc/%d/fd/", p.pid)
	entries, err := os.ReadDir(dir)
	return os.IsPermission(err) || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		target, err := os.Readlink(dir + entry.Name())
		return os.IsPermission(err) || sockets[target]
	})
}

// actAs sets whose rights this thread has over files. The calls have no errors.
func actAs(uid, gid uint32) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SETFSGID, uintptr(gid), 0, 0)
	_, _, _ = syscall.RawSyscall(syscall.SYS_SETFSUID, uintptr(uid), 0, 0)
}
