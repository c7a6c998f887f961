package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/proc"
)

// A builtin gets the arguments after its name. See report for what its error means.
type builtin func(sh *shell, args []string) error

var builtins map[string]builtin

// The table is filled here because some of the builtins consult it.
func init() {
	succeed := func(*shell, []string) error { return nil }
	builtins = map[string]builtin{
		":": succeed, "true": succeed,
		"false": func(*shell, []string) error { return proc.Exit(1) },

		"echo": (*shell).echo, "printf": (*shell).printFormatted, "read": (*shell).read,
		"mapfile": (*shell).mapfile, "readarray": (*shell).mapfile,
		"test": (*shell).test, "[": (*shell).bracketTest,

		"break": leaveLoops(breaking), "continue": leaveLoops(continuing), "return": (*shell).returnBuiltin,
		"exit": (*shell).exit, "exec": (*shell).exec, "eval": (*shell).eval, "source": (*shell).source, ".": (*shell).source,
		"command": (*shell).command, "builtin": (*shell).builtin, "type": (*shell).typeBuiltin, "hash": (*shell).hash,

		"set": (*shell).set, "shopt": (*shell).shopt, "unset": (*shell).unset, "getopts": (*shell).nextOption,
		"umask": (*shell).umask, "let": (*shell).let, "shift": (*shell).shift, "ulimit": (*shell).ulimit,
		"compgen": (*shell).compgen, "alias": (*shell).alias, "unalias": (*shell).unalias,
		"cd": (*shell).cd, "pwd": (*shell).pwd, "pushd": (*shell).pushd, "popd": (*shell).popd, "dirs": (*shell).dirs,

		"trap": (*shell).trap, "kill": (*shell).kill, "wait": (*shell).wait, "jobs": (*shell).listJobs, "disown": (*shell).disown,
	}
	for _, name := range []string{"declare", "typeset", "local", "export", "readonly"} {
		builtins[name] = declareAs(name)
	}
}

// A failure is an error with a status other than 1.
type failure struct {
	status int
	error
}

var errTooMany = errors.New("too many arguments")

func usagef(format string, args ...any) error { return failure{2, fmt.Errorf(format, args...)} }

// report prints a builtin's error, unless it is a [proc.Exit], and returns the status that it means.
func (sh *shell) report(name string, err error) (status int) {
	switch err := err.(type) { //nolint:errorlint // these two are never wrapped
	case nil:
		return 0
	case proc.Exit:
		return int(err)
	case failure:
		status = err.status
	default:
		status = 1
	}
	sh.warnf("%s: %v", name, err)
	return status
}

func parseFlags(spec string, args []string) (proc.Options, error) {
	opts, err := proc.ParseOptions("+"+spec, args)
	if err != nil {
		return opts, failure{2, err}
	}
	return opts, nil
}

// numericArgument returns the only argument of exit and its like, or fallback.
func numericArgument(args []string, fallback int) (int, error) {
	if len(args) == 0 {
		return fallback, nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(args[0]))
	if err != nil {
		return 2, fmt.Errorf("%s: numeric argument required", args[0])
	}
	if len(args) > 1 {
		return 1, errTooMany
	}
	return n, nil
}

func leaveLoops(how jump) builtin {
	return func(sh *shell, args []string) error {
		if sh.loops == 0 {
			return failure{0, errors.New("only meaningful in a `for', `while', or `until' loop")}
		}
		count, err := numericArgument(args, 1)
		if err == nil && count < 1 {
			err = fmt.Errorf("%d: loop count out of range", count)
		}
		sh.status, sh.jump, sh.jumpLoops = 0, how, min(count, sh.loops)
		if err != nil {
			sh.status, sh.jump, sh.jumpLoops = 1, breaking, sh.loops
		}
		return err
	}
}

func (sh *shell) returnBuiltin(args []string) error {
	if sh.frame == nil || sh.frame.line == 0 {
		return usagef("can only `return' from a function or sourced script")
	}
	status, err := numericArgument(args, sh.status)
	sh.status, sh.jump = status&0xff, returning
	return err
}

func (sh *shell) exit(args []string) error {
	if sh.inTrap {
		sh.status = sh.statusBeforeTrap
	}
	status, err := numericArgument(args, sh.status)
	sh.exitWith(status & 0xff)
	return err
}

func (sh *shell) exec(args []string) error {
	opts, err := parseFlags("", args)
	if err != nil || len(opts.Operands) == 0 {
		return err
	}
	sh.traps = nil
	sh.process.trapped.Store(0)
	sh.exitWith(sh.runProgram(opts.Operands))
	return nil
}

func (sh *shell) eval(args []string) error {
	sh.runInline(strings.Join(args, " "))
	return proc.Exit(sh.status)
}

func (sh *shell) let(args []string) error {
	nonzero, ok := false, true
	for ; ok && len(args) > 0; args = args[1:] {
		nonzero, ok = sh.holds(args[0])
	}
	return proc.Exit(statusOf(nonzero))
}

func (sh *shell) shift(args []string) error {
	count, err := numericArgument(args, 1)
	switch {
	case err != nil:
		return err
	case count < 0:
		return fmt.Errorf("%d: shift count out of range", count)
	case count > len(sh.args):
		return proc.Exit(1)
	}
	sh.args = sh.args[count:]
	return nil
}

// ulimit accepts any limit and applies none: the sandbox has its own.
func (sh *shell) ulimit(args []string) error {
	opts, err := parseFlags("H S c d f l m n s t u v", args)
	if err != nil {
		return err
	} else if len(opts.Operands) == 0 {
		return sh.printf("unlimited\n")
	}
	if limit := opts.Operands[0]; !isDigits(limit) && limit != "unlimited" && limit != "hard" && limit != "soft" {
		return fmt.Errorf("%s: invalid number", limit)
	}
	return nil
}

func (sh *shell) source(args []string) error {
	if len(args) == 0 {
		return usagef("filename argument required")
	}
	script, err := sh.load(args[0])
	if file, missing := sh.lookPath(args[0]); err != nil && missing == nil {
		script, err = sh.load(file)
	}
	if err != nil {
		sh.warnf("%v", err)
		return proc.Exit(1)
	}
	if len(args) > 1 {
		defer func(outer []string) { sh.args = outer }(sh.args)
		sh.args = args[1:]
	}
	sh.enter(&frame{name: "source", script: script}, func() { sh.runScript(script) })
	return proc.Exit(sh.status)
}

func (sh *shell) umask(args []string) error {
	opts, err := parseFlags("S", args)
	switch {
	case err != nil:
		return err
	case len(opts.Operands) > 0:
		return sh.setUmask(opts.Operands[0])
	case opts.Has("S"):
		allowed := (fs.ModePerm &^ sh.proc.Umask).String()
		return sh.printf("%s\n", strings.ReplaceAll("u="+allowed[1:4]+",g="+allowed[4:7]+",o="+allowed[7:], "-", ""))
	}
	return sh.printf("%04o\n", uint32(sh.proc.Umask))
}

// setUmask takes the bits to withhold in octal, or those to allow in letters.
func (sh *shell) setUmask(mode string) error {
	change, err := attr.ParseChange(mode)
	if err != nil {
		return err
	}
	mask := change.Apply(fs.ModePerm&^sh.proc.Umask, 0)
	if !isDigits(mode) {
		mask = ^mask
	}
	sh.proc.Umask = mask.Perm()
	return nil
}
