package shell

import (
	"cmp"
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/proc"
)

// How an exported function is named in the environment.
const (
	functionPrefix = "BASH_FUNC_"
	functionSuffix = "%%"
)

type function struct {
	body     *syntax.Stmt
	script   *script
	exported bool
}

func (f function) text() string { return strings.TrimSuffix(f.script.text(f.body), ";") }

func (sh *shell) define(declaration *syntax.FuncDecl) error {
	if declaration.Name == nil {
		return usagef("a function needs a name")
	}
	sh.functions = with(sh.functions, declaration.Name.Value, function{body: declaration.Body, script: sh.script})
	return nil
}

// A frame is a running function, sourced file or main script.
type frame struct {
	name   string
	script *script
	line   uint // of the call
	caller *frame
}

func (sh *shell) stack(describe func(*frame) string) (entries []string) {
	for f := sh.frame; f != nil; f = f.caller {
		entries = append(entries, describe(f))
	}
	return entries
}

func (sh *shell) importFunctions() {
	for _, pair := range sh.proc.Env {
		name, definition, ok := strings.Cut(pair, functionSuffix+"=")
		if name, isFunction := strings.CutPrefix(name, functionPrefix); ok && isFunction {
			s := parse("f" + definition)
			if len(s.stmts) != 1 {
				continue
			}
			if declaration, ok := s.stmts[0].Cmd.(*syntax.FuncDecl); ok {
				sh.functions = with(sh.functions, name, function{declaration.Body, s, true})
			}
		}
	}
}

func (sh *shell) simpleCommand(command *syntax.CallExpr, redirects []*syntax.Redirect) {
	if !sh.inTrap {
		sh.commandText = sh.script.text(command)
	}
	if sh.has(expandAliases) && sh.runAlias(command, redirects) {
		return
	}
	args := sh.fields(command.Args...)
	if len(args) == 0 {
		sh.assignAll(command.Assigns, false)
		if status := sh.substatus; sh.redirect(redirects) {
			sh.conclude(status)
		} else {
			sh.conclude(1)
		}
		return
	}
	mark := len(sh.shadowed)
	if sh.assignAll(command.Assigns, true); sh.jump == noJump {
		sh.trace(args)
		sh.conclude(sh.dispatch(args, redirects, mark))
	}
	if sh.lastArg = args[len(args)-1]; len(command.Assigns) > 0 {
		sh.unshadow(mark)
	}
}

// assignAll makes the assignments that start a command. Temporary ones are exported, and last until unshadow.
func (sh *shell) assignAll(assigns []*syntax.Assign, temporary bool) {
	for _, assign := range assigns {
		a := sh.expandAssignment(assign)
		if temporary && !sh.vars[a.name].is(readOnly) {
			if a.appends {
				a.value = sh.variable(a.name) + a.value
			}
			sh.shadow(a.name, exported)
		}
		sh.check(sh.apply(a))
		sh.traceAssignment("", a.name)
	}
}

// dispatch runs a command whose temporary variables, which its redirections do not see, start at a mark.
func (sh *shell) dispatch(args []string, redirects []*syntax.Redirect, temporaries int) (status int) {
	mark, ok := len(sh.saved), true
	if len(redirects) > 0 {
		sh.unshadowed(temporaries, func() { ok = sh.redirect(redirects) })
	}
	if !ok {
		return 1
	}
	if f, ok := sh.functions[args[0]]; ok {
		sh.callFunction(f, args)
		return sh.status
	}
	if len(args) == 1 && args[0] == "exec" {
		sh.keepFiles(mark)
	}
	return sh.runCommand(args)
}

// runCommand runs a builtin or a program.
func (sh *shell) runCommand(args []string) (status int) {
	if run := builtins[args[0]]; run != nil {
		return sh.report(args[0], run(sh, args[1:]))
	}
	return sh.runProgram(args)
}

func (sh *shell) runProgram(args []string) int {
	child := sh.proc.Child(args...)
	child.Env = sh.environ()
	status, err := child.Exec()
	if interpreter := child.Args[0]; errors.Is(err, proc.ErrNotFound) || err != nil && interpreter == args[0] {
		sh.warnf("%s: %v", interpreter, err)
	} else if err != nil {
		sh.warnf("%s: %s: bad interpreter: %v", args[0], interpreter, err)
	}
	return status
}

func (sh *shell) lookPath(name string) (string, error) {
	return sh.proc.LookPath(name, sh.variable("PATH"))
}

func (sh *shell) callFunction(f function, args []string) {
	script, outerArgs, loops, mark := sh.script, sh.args, sh.loops, len(sh.shadowed)
	sh.script, sh.args, sh.loops = f.script, args[1:], 0
	sh.depth++
	sh.enter(&frame{name: args[0], script: sh.script}, func() { sh.statement(f.body) })
	if sh.depth--; sh.jump != exiting { // the EXIT trap sees the local variables
		sh.unshadow(mark)
	}
	sh.script, sh.args, sh.loops = script, outerArgs, loops
}

// enter runs a function or a sourced file, from which return comes back.
func (sh *shell) enter(f *frame, body func()) {
	f.line, f.caller = sh.line, sh.frame
	sh.frame = f
	sh.nest(body)
	if sh.jump == returning {
		sh.jump = noJump
	}
	if sh.jump == noJump && sh.returnTrapFrame == f {
		sh.runTrap(onReturn)
	}
	sh.frame, sh.line = f.caller, f.line
}

func (sh *shell) traceLine(text string) {
	sh.eprint(cmp.Or(sh.variable("PS4"), "+ ") + text + "\n")
}

func (sh *shell) trace(args []string) {
	if sh.has(xTrace) {
		words := make([]string, len(args))
		for i, arg := range args {
			words[i] = quoteIfNeeded(arg)
		}
		sh.traceLine(strings.Join(words, " "))
	}
}

func (sh *shell) traceSource(node syntax.Node) {
	if sh.has(xTrace) {
		sh.traceLine(sh.script.text(node))
	}
}

func (sh *shell) traceAssignment(prefix, name string) {
	if sh.has(xTrace) && sh.jump == noJump {
		_, v := sh.resolve(place{name: name})
		sh.traceLine(prefix + name + "=" + assignedValue(v))
	}
}
