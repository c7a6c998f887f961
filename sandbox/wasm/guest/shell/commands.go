package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// ownFailure is the status of env, timeout and nohup when the fault is not that of their command.
const ownFailure = 125

var errMissingOperand = errors.New("missing operand")

// launch runs child for a program such as env, and returns its status as an error.
func launch(child *proc.Proc, wording string) error {
	name := child.Args[0]
	status, err := child.Exec()
	if errors.Is(err, proc.ErrNotFound) {
		err = posix.ErrNotExist
	}
	if err != nil {
		return proc.WithStatus(status, fmt.Errorf("%s‘%s’: %w", wording, name, err))
	}
	return proc.Exit(status)
}

func env(p *proc.Proc) error {
	opts, err := p.Parse("+i|ignore-environment u|unset: C|chdir: 0|null")
	if len(p.Args) > 1 && strings.HasPrefix(p.Args[1], "-S") { // a #! line passes all its words as one
		p.Args = slices.Concat(p.Args[:1], strings.Fields(p.Args[1][2:]), p.Args[2:])
		return env(p)
	}
	if err != nil {
		return proc.WithStatus(ownFailure, err)
	}
	args, pairs := opts.Operands, slices.Clone(p.Env)
	if len(args) > 0 && args[0] == "-" {
		args, pairs = args[1:], nil
	} else if opts.Has("i") {
		pairs = nil
	}
	remove := func(name string) {
		pairs = slices.DeleteFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	}
	for _, name := range opts.Values("u") {
		remove(name)
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, _, _ := strings.Cut(args[0], "=")
		remove(name)
		pairs = append(pairs, args[0])
	}
	if len(args) == 0 {
		printAll(p, pairs, opts.Has("0"))
		return nil
	}
	child := p.Child(args...)
	if child.Env = pairs; opts.Has("C") {
		dir := opts.Value("C", "")
		if child.Dir, err = p.Realpath(dir); err == nil {
			_, err = p.Stat(child.Dir + "/.")
		}
		if err != nil {
			return proc.WithStatus(ownFailure, fmt.Errorf("cannot change directory to '%s': %w", dir, err))
		}
	}
	return launch(child, "")
}

func printAll(p *proc.Proc, lines []string, nullTerminated bool) {
	for _, line := range lines {
		p.Stdout.Print(line)
		p.Stdout.Byte("\x00\n"[statusOf(nullTerminated)])
	}
}

func printenv(p *proc.Proc) error {
	opts, err := p.Parse("0|null")
	if err != nil {
		return proc.WithStatus(2, err)
	}
	if len(opts.Operands) == 0 {
		printAll(p, p.Env, opts.Has("0"))
	}
	for _, name := range opts.Operands {
		if slices.ContainsFunc(p.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") }) {
			printAll(p, []string{p.Getenv(name)}, opts.Has("0"))
		} else {
			err = proc.Exit(1)
		}
	}
	return err
}

// duration scales a count that may be infinite.
func duration(count float64, unit time.Duration) time.Duration {
	return time.Duration(min(count*float64(unit), math.MaxInt64/4))
}

func parseInterval(text string) (time.Duration, error) {
	number, unit := text, time.Second
	if i := strings.IndexAny("smhd", text[max(len(text)-1, 0):]); i >= 0 {
		number, unit = text[:len(text)-1], []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}[i]
	}
	count, err := strconv.ParseFloat(number, 64)
	if err != nil || count < 0 || math.IsNaN(count) {
		return 0, fmt.Errorf("invalid time interval ‘%s’", text)
	}
	return duration(count, unit), nil
}

func sleep(p *proc.Proc) error {
	opts, err := p.Parse("")
	if err != nil {
		return err
	} else if len(opts.Operands) == 0 {
		return errMissingOperand
	}
	var total time.Duration
	for _, operand := range opts.Operands {
		interval, err := parseInterval(operand)
		if err != nil {
			return err
		}
		total = duration(float64(total+interval), 1)
	}
	p.Sleep(total)
	return nil
}

func timeout(p *proc.Proc) error {
	opts, err := p.Parse("+s|signal: k|kill-after: preserve-status foreground")
	if err == nil && len(opts.Operands) < 2 {
		err = errMissingOperand
	}
	if err != nil {
		return proc.WithStatus(ownFailure, err)
	}
	limit, limitErr := parseInterval(opts.Operands[0])
	// A program that is blocked on a pipe does not see the signal, so it is given up on in the end.
	grace, graceErr := parseInterval(opts.Value("k", "1"))
	signal, signalErr := parseSignal(opts.Value("s", "TERM"))
	if err := cmp.Or(limitErr, graceErr, signalErr); err != nil {
		return proc.WithStatus(ownFailure, err)
	}
	child := p.Child(opts.Operands[1:]...)
	if limit == 0 {
		return launch(child, "failed to run command ")
	}
	ctx, cancel := context.WithCancelCause(p.Ctx)
	child.Ctx = ctx
	defer time.AfterFunc(limit, func() { cancel(signal) }).Stop()
	result := make(chan error, 1)
	go func() { result <- launch(child, "failed to run command ") }()
	select {
	case err = <-result:
	case <-time.After(limit + grace):
		err = proc.Exit(128 + signal)
	}
	if ctx.Err() == nil || opts.Has("preserve-status") || signal == proc.SigKill {
		return err
	}
	return proc.Exit(124)
}

func which(p *proc.Proc) error {
	opts, err := p.Parse("a")
	if err != nil {
		return proc.WithStatus(2, err)
	}
	missing := len(opts.Operands) == 0
	for _, name := range opts.Operands {
		searches := []string{p.Getenv("PATH")}
		if opts.Has("a") && !strings.Contains(name, "/") {
			searches = strings.Split(searches[0], ":")
		}
		found := false
		for _, search := range searches {
			if file, err := p.LookPath(name, search); err == nil {
				p.Stdout.Print(file, "\n")
				found = true
			}
		}
		missing = missing || !found
	}
	return proc.Exit(statusOf(!missing))
}

// nohup has nothing to do, since there is no terminal to hang up.
func nohup(p *proc.Proc) error {
	opts, err := p.Parse("+")
	if err == nil && len(opts.Operands) == 0 {
		err = errMissingOperand
	}
	if err != nil {
		return proc.WithStatus(ownFailure, err)
	}
	return launch(p.Child(opts.Operands...), "failed to run command ")
}
