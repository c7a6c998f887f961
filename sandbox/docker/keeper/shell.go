//go:build linux

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/moby/sys/user"

	"skillslate/sandbox/docker/wire"
)

// A shell runs one script, or is the persistent one and runs many.
type shell struct {
	*child
	output *output
	// The persistent shell reads scripts from its stdin, a socket, and writes their statuses back to it.
	control  *os.File
	statuses chan int
}

// A refusal to start a shell is the agent's doing: it has used up the processes, say.
type refusal struct{ error }

func (k *keeper) startShell(cmd wire.Exec, who *user.ExecUser, stdin *os.File, args ...string) (*shell, error) {
	out, err := newOutput(who)
	if err != nil {
		return nil, err
	}
	defer out.ends[0].Close()
	defer out.ends[1].Close()
	program := shellProgram()
	l := launch{
		owner: agent, program: program, args: append([]string{path.Base(program)}, args...), dir: k.setup.Workdir,
		who: who, env: slices.Concat(k.setup.Env, cmd.Env), streams: [3]*os.File{stdin, out.ends[0], out.ends[1]},
	}
	if cmd.Daemon {
		l.owner = task
	}
	if cmd.Fresh && cmd.Merged {
		l.streams[2] = out.ends[0]
	}
	started, err := k.children.start(l)
	if err != nil {
		return nil, refusal{err}
	}
	return &shell{child: started, output: out}, nil
}

func shellProgram() string {
	for _, bash := range []string{"/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"} {
		if _, err := os.Stat(bash); err == nil {
			return bash
		}
	}
	return "/bin/sh"
}

func (k *keeper) runFresh(cmd wire.Exec, input io.Reader) (*shell, error) {
	who, err := k.accounts.find(cmp.Or(cmd.User, k.setup.User))
	if err != nil {
		return nil, err
	}
	stdin, err := inputFile(cmd.Stdin, input, who)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	return k.startShell(cmd, who, stdin, scriptArgs(cmd.Script)...)
}

func inputFile(given bool, input io.Reader, who *user.ExecUser) (*os.File, error) {
	if !given {
		return os.Open(os.DevNull)
	}
	stdin, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer feed.Close()
		_, _ = io.Copy(feed, input) // a command need not read it all
	}()
	return stdin, stdin.Chown(who.Uid, who.Gid)
}

// scriptArgs passes a script in pieces if it is too long for one argument.
func scriptArgs(script string) []string {
	const longest = 100 << 10
	if len(script) <= longest {
		return []string{"-c", script}
	}
	var pieces []string
	var joined string
	for piece := range slices.Chunk([]byte(script), longest) {
		pieces = append(pieces, string(piece))
		joined += fmt.Sprintf("${%d}", len(pieces))
	}
	return append([]string{"-c", `eval "set --; ` + joined + `"`, "sh"}, pieces...)
}

func (k *keeper) runInSession(cmd wire.Exec) (*shell, error) {
	k.resume()
	if k.shell != nil && k.shell.hasEnded() {
		k.endSession()
	}
	if k.shell == nil {
		if err := k.startSession(); err != nil {
			return nil, err
		}
	}
	redirects := "</dev/null"
	if cmd.Merged {
		redirects += " 2>&1"
	}
	// Under "command", a syntax error does not end a POSIX shell, and no function of the agent's stands in.
	go fmt.Fprintf(k.shell.control, "\\command eval '%s' %s\n{ \\command echo $? >&0; } 2>/dev/null\n",
		strings.ReplaceAll(cmd.Script, "'", `'\''`), redirects)
	return k.shell, nil
}

func (k *keeper) startSession() error {
	who, err := k.accounts.find(k.setup.User)
	if err != nil {
		return err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err == nil {
		err = syscall.SetNonblock(pair[0], true)
	}
	if err != nil {
		return err
	}
	control, stdin := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "stdin")
	defer stdin.Close()
	session, err := k.startShell(wire.Exec{}, who, stdin, "-s")
	if err != nil {
		control.Close()
		return err
	}
	session.control, session.statuses = control, make(chan int, 1)
	go func() {
		for lines := bufio.NewScanner(control); lines.Scan(); {
			if status, err := strconv.Atoi(lines.Text()); err == nil {
				session.statuses <- status
			}
		}
	}()
	k.shell = session
	return nil
}

// endSession ends the persistent shell. Its jobs go on.
func (k *keeper) endSession() {
	if k.shell == nil {
		return
	}
	if !k.shell.hasEnded() {
		signalAll([]int{k.shell.pid}, syscall.SIGKILL)
		<-k.shell.ended
	}
	k.shell.control.Close()
	k.shell.output.detach(false)
	k.shell = nil
}
