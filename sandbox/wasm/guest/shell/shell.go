// Package shell is bash, with the commands that start and stop other processes.
//
// Scripts are parsed by mvdan.cc/sh, which also expands braces and translates patterns. They are run here:
// its interpreter needs an operating system, and copies all variables for each command and an array for each change.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
)

// maxNesting bounds functions, eval, source and subshells within one another.
const maxNesting = 900

// A jump is a transfer of control that is under way. Commands are skipped until it lands.
type jump int

const (
	noJump jump = iota
	breaking
	continuing
	returning
	abandoning // the rest of the line, after an error in an expansion or assignment
	exiting
)

// inherited is the state that a subshell starts with. Its maps and slices are shared, so they are copied to be changed.
type inherited struct {
	stdin  *proc.File // as the shell was started, which jobs do not read
	table  *processTable
	purges int64 // the table's count when this shell's line of descent left the first shell

	options   option
	functions map[string]function
	aliases   map[string]string
	dirStack  []string // below the current directory, top first
	jobs      []*job   // a subshell can list and kill them, but not wait
	getopts   getoptsPosition

	listedTraps map[proc.Signal]string // those of the parent until a trap is set, for $(trap -p)

	script  *script
	line    uint
	frame   *frame
	nesting int
	tested  bool // a failure is being tested for, so it does not trigger set -e

	name        string   // $0
	args        []string // $@
	pid         int      // $$
	status      int      // $?
	lastArg     string   // $_
	lastJob     *job     // $!
	pipeStatus  []int
	commandText string
	started     time.Time // when SECONDS was 0
}

// A shell is one shell or subshell, run by one goroutine.
type shell struct {
	inherited
	scope
	proc      *proc.Proc
	process   *process // shared with the subshells that have no ID of their own
	wake      chan struct{}
	subshells int  // that it is within
	isProgram bool // its messages name no script

	expanders []*expander // not in use
	matchers  map[string]glob.Matcher
	regexps   map[string]*regexp.Regexp
	lastRegex compiledRegex
	lastCount countedText
	random    generator

	jump      jump
	jumpLoops int // how many loops a break or continue has yet to leave
	loops     int
	substatus int   // of the last command substitution
	pipeline  []int // the statuses of a pipeline that has just ended
	saved     []savedFile

	traps            map[proc.Signal]string
	errorTrapFrame   *frame // where the ERR trap was set
	returnTrapFrame  *frame
	inTrap           bool
	statusBeforeTrap int
}

type shellKey struct{}

func newShell(p *proc.Proc) *shell {
	sh := &shell{inherited: inherited{
		name: p.Args[0], stdin: p.Files[0], script: &script{}, started: time.Now(), options: defaultOptions,
	}, scope: newScope(p.Env, p.Dir)}
	if parent, ok := p.Ctx.Value(shellKey{}).(*shell); ok {
		sh.table, sh.purges, sh.process = parent.table, parent.purges, parent.process
	} else {
		sh.table = &processTable{first: sh, processes: map[int]*process{}}
	}
	sh.inhabit(p)
	sh.becomeProcess()
	sh.pid = sh.process.pid
	sh.importFunctions()
	return sh
}

// inhabit gives the shell a process of its own, holding the files of parent.
func (sh *shell) inhabit(parent *proc.Proc) {
	sh.proc = parent.Child(parent.Args...)
	sh.proc.Ctx = context.WithValue(parent.Ctx, shellKey{}, sh)
	for _, file := range sh.proc.Files {
		if file != nil {
			file.Hold()
		}
	}
	sh.wake = make(chan struct{}, 1)
	sh.table.live.Add(1)
	sh.process.countShell(1)
}

// fork returns a subshell, to be run by live.
func (sh *shell) fork() *shell {
	sh.limitProcesses()
	sub := &shell{inherited: sh.inherited, process: sh.process, scope: sh.branch(), subshells: sh.subshells + 1}
	sub.nesting++
	if action, ok := sh.traps[onError]; ok && sh.has(errTrace) {
		sub.traps = map[proc.Signal]string{onError: action}
	}
	sub.inhabit(sh.proc)
	sub.pipeStatus, sub.jobs = slices.Clone(sh.pipeStatus), slices.Clip(sh.jobs)
	return sub
}

// live runs body as all that the shell does, and returns the status that it exits with.
func (sh *shell) live(body func()) int { return sh.finish(sh.guard(body)) }

// finish runs the traps of a shell that ends, by a signal unless that is 0, and closes its files.
// A signal during a trap only sets the status.
func (sh *shell) finish(signal proc.Signal) int {
	if signal != 0 && signal != proc.SigKill && len(sh.traps) > 0 {
		sh.proc.Ctx = context.WithoutCancel(sh.proc.Ctx)
		_ = sh.guard(func() { sh.runTrap(signal) })
	}
	if signal != proc.SigKill {
		_ = sh.guard(func() { sh.runTrap(onExit) })
	}
	sh.restoreFiles(0)
	for _, file := range sh.proc.Files {
		if file != nil {
			file.Close()
		}
	}
	sh.release()
	sh.table.leave(sh)
	return sh.status
}

// guard runs body and returns the signal that ended it, if any. A panic that left a goroutine would end the guest.
func (sh *shell) guard(body func()) (signal proc.Signal) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case proc.Signal:
			signal = cause
			sh.exitWith(128 + int(cause))
		default:
			sh.warnf("internal error: %v", cause)
			sh.exitWith(134)
		}
	}()
	body()
	return 0
}

func (sh *shell) exitWith(status int) { sh.status, sh.jump = status, exiting }

// failf gives up the current line after its first error.
func (sh *shell) failf(format string, args ...any) {
	if sh.jump == noJump {
		sh.warnf(format, args...)
		sh.status, sh.jump = 1, abandoning
	}
}

func (sh *shell) check(err error) {
	if err != nil {
		sh.failf("%v", err)
	}
}

// fatalf is failf for an error that ends the shell.
func (sh *shell) fatalf(format string, args ...any) {
	if sh.jump != noJump {
		return
	}
	sh.warnf(format, args...)
	if sh.exitWith(1); sh.has(commandString) && sh.subshells == 0 && !sh.has(errExit) {
		sh.status = 127
	}
}

// warnf prints an error after the script's name and line.
func (sh *shell) warnf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if !sh.isProgram {
		message = sh.sourceName() + ": line " + strconv.Itoa(int(sh.line)) + ": " + message
	}
	sh.eprint(message + "\n")
}

func (sh *shell) sourceName() string {
	if sh.script.file != "" {
		return sh.script.file
	}
	return sh.name
}

func (sh *shell) eprint(text string) {
	_, _ = io.WriteString(sh.proc.File(2), text) // there is nowhere left to report a failure
}

// write writes to standard output, and dies if that is a pipe that nobody reads.
func (sh *shell) write(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	_, err := sh.proc.File(1).Write(data)
	if errors.Is(err, posix.ErrBrokenPipe) {
		panic(proc.SigPipe)
	} else if err != nil {
		return fmt.Errorf("write error: %w", err)
	}
	return nil
}

func (sh *shell) printf(format string, args ...any) error {
	return sh.write(fmt.Appendf(nil, format, args...))
}

// with returns a copy of m that maps key to value.
func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	changed := make(map[K]V, len(m)+1)
	maps.Copy(changed, m)
	changed[key] = value
	return changed
}

// without returns m, or a copy of it, that lacks key.
func without[K comparable, V any](m map[K]V, key K) map[K]V {
	if _, ok := m[key]; ok {
		m = maps.Clone(m)
		delete(m, key)
	}
	return m
}

func statusOf(success bool) int {
	if success {
		return 0
	}
	return 1
}
