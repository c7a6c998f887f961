//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A process is what /proc says of one that is alive.
type process struct {
	pid, parent, session int
	state                byte
}

func pids() map[int]bool {
	found := map[int]bool{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != os.Getpid() {
			found[pid] = true
		}
	}
	return found
}

func procFile(pid int, name string) []byte {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name)) // empty if it has just ended
	return data
}

type family map[int]process

func processes() family {
	all := family{}
	for pid := range pids() {
		// The fields that follow the name, which can hold anything.
		const state, parent, session, threads = 0, 1, 3, 17
		stat := procFile(pid, "stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= threads || fields[state] == "Z" && fields[threads] == "1" {
			continue
		}
		p := process{pid: pid, state: fields[state][0]}
		p.parent, _ = strconv.Atoi(fields[parent])
		p.session, _ = strconv.Atoi(fields[session])
		all[pid] = p
	}
	return all
}

// descends reports whether p or one of its ancestors is such a process.
func (f family) descends(p process, such func(process) bool) bool {
	for range len(f) {
		if such(p) {
			return true
		}
		if p = f[p.parent]; p.pid == 0 {
			break
		}
	}
	return false
}

func (p process) isAgents() bool {
	return bytes.Contains(procFile(p.pid, "limits"), []byte(strconv.Itoa(agentMark)))
}

func isAgents(_ family, p process) bool { return p.isAgents() }

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // it may have ended
	}
}

func pause() { time.Sleep(2 * time.Millisecond) }

// awaitIdle waits until no such process has work to do, or for so long.
func awaitIdle(longest time.Duration, such func(process) bool) {
	for deadline := time.Now().Add(longest); time.Now().Before(deadline); pause() {
		busy := false
		for _, p := range processes() {
			busy = busy || (p.state == 'R' || p.state == 'D') && such(p)
		}
		if !busy {
			return
		}
	}
}

// stop stops such processes, and any that they start meanwhile, so that none can outrun what follows.
func stop(such func(family, process) bool) (stopped []int) {
	for more := true; more; {
		more = false
		all := processes()
		for pid, p := range all {
			if !slices.Contains(stopped, pid) && such(all, p) {
				signalAll([]int{pid}, syscall.SIGSTOP)
				stopped, more = append(stopped, pid), true
			}
		}
	}
	return stopped
}

// end kills such processes, and waits until they are gone.
func end(such func(family, process) bool) {
	for victims := stop(such); len(victims) > 0; victims = stop(such) {
		signalAll(victims, syscall.SIGKILL)
		pause()
	}
}

// endCommand kills a shell and all that its command started. The earlier processes and their children stay.
func endCommand(sh *child, earlier map[int]bool) {
	// One signal to the group halts even a fork bomb, which would leave the keeper no time for the rest.
	group := []int{-sh.pid}
	signalAll(group, syscall.SIGSTOP)
	isEarlier := func(p process) bool { return earlier[p.pid] && p.pid != sh.pid }
	end(func(all family, p process) bool {
		return p.pid == sh.pid || (p.session == sh.pid || p.isAgents()) && !all.descends(p, isEarlier)
	})
	signalAll(group, syscall.SIGCONT)
	<-sh.ended
}
