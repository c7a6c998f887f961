// Package proc is what a program in the guest knows of its machine: arguments, files and other programs.
//
// A process is a goroutine. A signal is a panic, which [Proc.Run] turns into an exit status:
// a program that writes to a closed pipe or is killed just ends there, as on Linux.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/wasm/abi"
)

// A Program is the main function of a command. An error is printed after the program's name and
// gives status 1, unless it is an [Exit] or comes from [WithStatus].
type Program func(p *Proc) error

// A Machine is what all processes share.
type Machine struct {
	Syscall  abi.Syscall
	Programs map[string]Program
}

// A Proc is one process. Children start from a copy: see [Proc.Child].
type Proc struct {
	Machine *Machine
	Ctx     context.Context // cancelled when the process is killed
	Args    []string        // Args[0] is its name
	Env     []string        // NAME=VALUE
	Dir     string
	Umask   fs.FileMode
	Files   map[int]*File // by descriptor; shared with relatives, so clone it to change it
	Stdout  *Output       // buffered writer on Files[1], set while Run runs

	depth  int
	steps  int
	warned bool
}

// An Exit ends a program with that status and no message.
type Exit int

func (e Exit) Error() string { return "exit status " + strconv.Itoa(int(e)) }

type statusError struct {
	error
	status int
}

// WithStatus makes err, if there is one, end a program with status and not 1. An [Exit] keeps its own.
func WithStatus(status int, err error) error {
	if _, isExit := errors.AsType[Exit](err); err == nil || isExit {
		return err
	}
	return statusError{err, status}
}

// A Signal is the value of the panic that ends a process early, and the cause that cancels its Ctx.
type Signal int

// The signals that the guest itself sends.
const (
	SigKill Signal = 9
	SigPipe Signal = 13
	SigTerm Signal = 15
)

func (s Signal) Error() string { return "signal " + strconv.Itoa(int(s)) }

// Name is what the process calls itself in messages.
func (p *Proc) Name() string { return path.Base(p.Args[0]) }

// Run runs main as this process and returns its exit status.
func (p *Proc) Run(main Program) (status int) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Signal:
			status = 128 + int(cause)
		case writeFailure:
			p.Eprintf("%s: write error: %v\n", p.Name(), cause.err)
			status = 1
		default:
			// A fault in one program should not cost the agent its shell.
			p.Eprintf("%s: internal error: %v\n", p.Name(), cause)
			status = 134
		}
	}()
	p.Stdout = p.NewOutput(p.File(1))
	err := main(p)
	p.Stdout.Flush()
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit) & 0xff
	}
	if err != nil {
		p.Warn(err)
	}
	if failure, ok := errors.AsType[statusError](err); ok {
		return failure.status
	}
	if p.warned {
		return 1
	}
	return 0
}

// Warn prints err after the program's name. The program goes on, and ends with status 1 unless it names another.
func (p *Proc) Warn(err error) {
	p.warned = true
	p.Eprintf("%s: %v\n", p.Name(), err)
}

// Warnf is Warn with a format.
func (p *Proc) Warnf(format string, args ...any) { p.Warn(fmt.Errorf(format, args...)) }

// Warned reports whether Warn was called.
func (p *Proc) Warned() bool { return p.warned }

// Eprintf writes to standard error, after whatever standard output still holds.
func (p *Proc) Eprintf(format string, args ...any) {
	if p.Stdout != nil {
		p.Stdout.Flush()
	}
	_, _ = fmt.Fprintf(p.File(2), format, args...) // there is nowhere left to report a failure
}

// Getenv returns the value of an environment variable, or "".
func (p *Proc) Getenv(name string) string {
	for _, pair := range p.Env {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value
		}
	}
	return ""
}

// Checkpoint lets other processes run now and then, and ends this one if it was killed.
// WebAssembly has no preemption, so a loop that can go on without I/O must call it.
func (p *Proc) Checkpoint() {
	if p.steps++; p.steps%256 == 0 {
		runtime.Gosched()
		p.dieIfKilled()
	}
}

func (p *Proc) dieIfKilled() {
	if p.Ctx.Err() == nil {
		return
	}
	if signal, ok := errors.AsType[Signal](context.Cause(p.Ctx)); ok {
		panic(signal)
	}
	panic(SigTerm)
}

// Sleep waits on the sandbox's clock, which skips ahead when every process is waiting.
func (p *Proc) Sleep(d time.Duration) {
	p.Stdout.Flush()
	select {
	case <-time.After(d):
	case <-p.Ctx.Done():
		p.dieIfKilled()
	}
}
