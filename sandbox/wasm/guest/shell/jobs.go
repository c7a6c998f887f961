package shell

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/proc"
)

type job struct {
	number int // 0 for a process substitution, which is not listed
	pid    int
	text   string
	done   chan struct{}
	status int // once done
	parent *shell
	reaped bool // wait has returned its status
}

func (j *job) isDone() bool { return isClosed(j.done) }

// spawn runs body in the background as all that a subshell does, and makes that $!.
func (sh *shell) spawn(sub *shell, body func()) *job {
	sub.becomeProcess()
	j := &job{pid: sub.process.pid, parent: sh, done: make(chan struct{})}
	sh.lastJob = j
	go func() {
		j.status = sub.live(body)
		close(j.done)
		sh.notify()
	}()
	return j
}

func (sh *shell) startJob(stmt *syntax.Stmt) {
	sub := sh.fork()
	if sh.proc.Files[0] == sh.stdin {
		sub.setFile(0, proc.Null())
	}
	j := sh.spawn(sub, func() { sub.detach(stmt) })
	j.number, j.text = 1, strings.TrimRight(sh.script.text(stmt), " &")
	if len(sh.jobs) > 0 {
		j.number = sh.jobs[len(sh.jobs)-1].number + 1
	}
	sh.jobs, sh.status = append(sh.jobs, j), 0
}

// detach runs a job's statement. Its redirections last, so that a job that writes elsewhere lets go of a pipe.
func (sh *shell) detach(stmt *syntax.Stmt) {
	if !sh.redirect(stmt.Redirs) {
		sh.status = 1
		return
	}
	sh.keepFiles(0)
	command := stmt.Cmd
	if group, ok := command.(*syntax.Subshell); ok { // the job is that subshell, and gets its traps
		command = &syntax.Block{Stmts: group.Stmts}
	}
	sh.foreground(&syntax.Stmt{Position: stmt.Position, Negated: stmt.Negated, Cmd: command})
	sh.checkpoint()
}

// findJob returns the job that a process ID or a specification such as %1 means.
func (sh *shell) findJob(spec string) (*job, error) {
	if j := sh.lastJob; j != nil && j.number == 0 && spec == strconv.Itoa(j.pid) {
		return j, nil
	}
	name, isSpec := strings.CutPrefix(spec, "%")
	for i, j := range slices.Backward(sh.jobs) {
		switch {
		case !isSpec && name == strconv.Itoa(j.pid),
			isSpec && (name == "%" || name == "+" || name == strconv.Itoa(j.number) || strings.HasPrefix(j.text, name)),
			isSpec && name == "-" && i == len(sh.jobs)-2:
			return j, nil
		}
	}
	if isSpec {
		return nil, fmt.Errorf("%s: no such job", spec)
	}
	return nil, fmt.Errorf("pid %s is not a child of this shell", spec)
}

// forget drops a job from the list, which subshells share.
func (sh *shell) forget(j *job) {
	sh.jobs = slices.DeleteFunc(slices.Clone(sh.jobs), func(other *job) bool { return other == j })
}

// awaitAny waits for one of jobs to end. A trapped signal interrupts it.
func (sh *shell) awaitAny(jobs ...*job) (*job, error) {
	for {
		if i := slices.IndexFunc(jobs, (*job).isDone); i >= 0 {
			return jobs[i], nil
		}
		if pending := sh.process.pending.Load(); pending != 0 && sh.process.owner == sh && !sh.inTrap {
			return nil, proc.Exit(128 + bits.TrailingZeros64(pending))
		}
		sh.await(sh.wake)
	}
}

func (sh *shell) wait(args []string) error {
	opts, err := parseFlags("n f", args)
	if err != nil {
		return err
	}
	var jobs []*job
	if len(opts.Operands) == 0 {
		jobs = slices.DeleteFunc(slices.Clone(sh.jobs), func(j *job) bool { return j.parent != sh || j.reaped })
	}
	for _, spec := range opts.Operands {
		j, err := sh.findJob(spec)
		if err != nil {
			return failure{127, err}
		} else if j.parent != sh {
			return failure{127, fmt.Errorf("pid %d is not a child of this shell", j.pid)}
		}
		jobs = append(jobs, j)
	}
	if opts.Has("n") {
		if len(jobs) == 0 {
			return proc.Exit(127)
		}
		return sh.reap(jobs...)
	}
	for _, j := range jobs {
		if err = sh.reap(j); !j.reaped {
			return err
		}
	}
	if len(opts.Operands) == 0 {
		sh.jobs = nil
		return nil
	}
	return err
}

// reap waits for one of jobs and returns its status.
func (sh *shell) reap(jobs ...*job) error {
	j, err := sh.awaitAny(jobs...)
	if err != nil {
		return err
	}
	j.reaped = true
	return proc.Exit(j.status)
}

func (sh *shell) listJobs(args []string) error {
	opts, err := parseFlags("l p r", args)
	if err != nil {
		return err
	}
	var listing []byte
	running := slices.DeleteFunc(slices.Clone(sh.jobs), (*job).isDone)
	for i, j := range running {
		mark := "+- "[min(len(running)-1-i, 2)]
		switch opts.Last("l", "p") {
		case "p":
			listing = fmt.Appendf(listing, "%d\n", j.pid)
		case "l":
			listing = fmt.Appendf(listing, "[%d]%c %5d %-24s%s &\n", j.number, mark, j.pid, "Running", j.text)
		default:
			listing = fmt.Appendf(listing, "[%d]%c  %-24s%s &\n", j.number, mark, "Running", j.text)
		}
	}
	return sh.write(listing)
}

func (sh *shell) disown(args []string) error {
	opts, err := parseFlags("a h", args)
	switch {
	case err != nil || opts.Has("h"):
		return err
	case opts.Has("a"):
		sh.jobs = nil
		return nil
	case len(opts.Operands) == 0:
		opts.Operands = []string{"%+"}
	}
	for _, spec := range opts.Operands {
		j, err := sh.findJob(spec)
		if err != nil {
			return err
		}
		sh.forget(j)
	}
	return nil
}
