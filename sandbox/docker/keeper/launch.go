//go:build linux

package main

import (
	"cmp"
	"errors"
	"log"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/moby/sys/user"
	"golang.org/x/sys/unix"

	"skillslate/sandbox/docker/wire"
)

// Whose a process is. The task's outlive a freeze.
const agent, task = "agent", "task"

// agentMark is the limit on file locks of the agent's processes. Linux does not enforce that
// limit, but children inherit it and nobody in a container can raise it, so none can shed the mark.
const agentMark = 1<<31 - 2

// The statuses that a shell gives a program that it cannot run, and one that it cannot find.
const statusCannotRun, statusNotFound = 126, 127

// A launch is a program to start.
type launch struct {
	owner, program, dir string
	args, env           []string
	who                 *user.ExecUser
	streams             [3]*os.File
}

// become is the keeper's part in a new process: it marks the process, then runs the program in its place.
func become(owner, program string, args []string) {
	// When memory runs out, the kernel is to end anything but the keeper.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	file, err := exec.LookPath(program)
	if errors.Is(err, exec.ErrDot) {
		err = nil
	}
	if err == nil && owner == agent {
		err = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: agentMark, Max: agentMark})
	}
	if err == nil {
		err = syscall.Exec(file, args, os.Environ())
	}
	log.Print(err)
	os.Exit(statusNotFound)
}

// environment has the defaults that the engine would add. Of two values for a name, the later holds.
func (l launch) environment() []string {
	host, _ := os.Hostname()
	byName := map[string]string{}
	defaults := []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOSTNAME=" + host, "HOME=" + l.who.Home}
	for _, variable := range slices.Concat(defaults, l.env) {
		name, _, _ := strings.Cut(variable, "=")
		byName[name] = variable
	}
	return slices.Sorted(maps.Values(byName))
}

// accounts remembers the users that it has found, so that what the agent does to /etc/passwd stops no later command.
type accounts map[string]*user.ExecUser

func (a accounts) find(name string) (who *user.ExecUser, err error) {
	if name == "" || name == "root" {
		name = "0"
	}
	if who = a[name]; who != nil {
		return who, nil
	}
	if who, err = user.GetExecUserPath(name, &user.ExecUser{Home: "/"}, "/etc/passwd", "/etc/group"); err == nil {
		a[name] = who
	}
	return who, err
}

// A child leads a session of its own.
type child struct {
	pid    int
	ended  chan struct{}
	status int // once it has ended
}

func (c *child) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// children starts processes and reaps them, and with them the container's orphans.
type children struct {
	mu      sync.Mutex
	running map[int]*child
}

func newChildren() *children {
	c := &children{running: map[int]*child{}}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	go func() {
		for range ended {
			c.reap()
		}
	}()
	return c
}

func (c *children) start(l launch) (*child, error) {
	credential := &syscall.Credential{Uid: uint32(l.who.Uid), Gid: uint32(l.who.Gid)}
	for _, group := range l.who.Sgids {
		credential.Groups = append(credential.Groups, uint32(group))
	}
	if info, err := os.Stat(l.dir); err != nil || !info.IsDir() {
		l.dir = "" // the agent has removed it
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	pid, err := syscall.ForkExec(wire.Program, slices.Concat([]string{wire.Program, l.owner, l.program}, l.args), &syscall.ProcAttr{
		Dir: cmp.Or(l.dir, "/"), Env: l.environment(), Files: []uintptr{l.streams[0].Fd(), l.streams[1].Fd(), l.streams[2].Fd()},
		Sys: &syscall.SysProcAttr{Setsid: true, Credential: credential},
	})
	if err != nil {
		return nil, err
	}
	c.running[pid] = &child{pid: pid, ended: make(chan struct{})}
	return c.running[pid], nil
}

func (c *children) reap() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return
		}
		if ended := c.running[pid]; ended != nil {
			if ended.status = status.ExitStatus(); status.Signaled() {
				ended.status = 128 + int(status.Signal())
			}
			close(ended.ended)
			delete(c.running, pid)
		}
	}
}
