package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

const version = "5.2.15(1)-release"

// Programs are this package's commands.
var Programs = map[string]proc.Program{
	"bash": bash, "sh": bash,
	"echo": runBuiltin, "printf": runBuiltin, "test": runBuiltin, "[": runBuiltin, "pwd": runBuiltin, "kill": runBuiltin,
	"true":  func(*proc.Proc) error { return nil },
	"false": func(*proc.Proc) error { return proc.Exit(1) },
	"env":   env, "printenv": printenv, "timeout": timeout, "sleep": sleep, "which": which, "nohup": nohup,
}

func bash(p *proc.Proc) error {
	args := p.Args[1:]
	for len(args) > 0 && slices.Contains([]string{"--login", "--noprofile", "--norc"}, args[0]) {
		args = args[1:]
	}
	if len(args) > 0 && args[0] == "--version" {
		p.Stdout.Print("GNU bash, version ", version, " (x86_64-pc-linux-gnu)\n")
		return nil
	}
	sh := newShell(p)
	return proc.Exit(sh.live(func() {
		script, err := sh.invocation(args)
		if err != nil {
			sh.isProgram = true
			sh.status = sh.report(p.Name(), err)
			return
		}
		sh.runScript(script)
	}))
}

// invocation applies bash's command line and returns the script that it names.
func (sh *shell) invocation(args []string) (*script, error) {
	operands, modes, err := sh.parseOptions(args, "cls")
	switch {
	case err != nil:
		return nil, err
	case strings.Contains(modes, "c"):
		if len(operands) == 0 {
			return nil, usagef("-c: option requires an argument")
		}
		if len(operands) > 1 {
			sh.name = operands[1]
			sh.args = operands[2:]
		}
		sh.options |= commandString
		return parse(operands[0]), nil
	case len(operands) == 0 || strings.Contains(modes, "s"):
		sh.args = operands
		source, err := sh.proc.ReadInput("-")
		return parse(string(source)), err
	}
	sh.name = operands[0]
	sh.args = operands[1:]
	script, err := sh.load(sh.name)
	if err != nil {
		return nil, failure{startStatus(err), err}
	}
	sh.frame = &frame{name: "main", script: script}
	return script, nil
}

// startStatus is the status of a command that could not be started.
func startStatus(err error) int {
	if errors.Is(err, posix.ErrNotExist) || errors.Is(err, proc.ErrNotFound) {
		return 127
	}
	return 126
}

func (sh *shell) load(file string) (*script, error) {
	source, err := sh.proc.ReadInput(file)
	if err != nil {
		return nil, err
	}
	if first, _, _ := strings.Cut(string(source), "\n"); strings.Contains(first, "\x00") {
		return nil, fmt.Errorf("%s: cannot execute binary file", file)
	}
	script := parse(string(source))
	script.file = file
	return script, nil
}

// runBuiltin is the program form of a builtin.
func runBuiltin(p *proc.Proc) error {
	sh := newShell(p)
	sh.isProgram = true
	return proc.Exit(sh.live(func() {
		sh.status = sh.report(p.Name(), builtins[p.Name()](sh, p.Args[1:]))
	}))
}
