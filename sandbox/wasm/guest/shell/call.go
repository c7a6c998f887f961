package shell

import (
	"cmp"
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/proc"
)

// A call is a simple command on its way through interp.
type call struct {
	redirects []*syntax.Redirect
	args      []string // set once expanded
	delegated bool     // it is one of interp's builtins
	function  function
}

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
	name       string
	script     *script
	line       uint // of the call
	isFunction bool
	caller     *frame
}

func (sh *shell) stack(describe func(*frame) string) (entries []string) {
	for f := sh.frame; f != nil; f = f.caller {
		entries = append(entries, describe(f))
	}
	return entries
}

func (sh *shell) inFunction() bool {
	for f := sh.frame; f != nil; f = f.caller {
		if f.isFunction {
			return true
		}
	}
	return false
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
	if len(command.Args) == 0 {
		sh.assignments(command.Assigns, redirects)
		return
	}
	prepared := &syntax.CallExpr{Assigns: command.Assigns, Args: sh.prepareFields(command.Args)}
	if sh.jump != noJump {
		return
	}
	c := &call{redirects: redirects}
	_, ok := sh.perform(c, prepared)
	switch {
	case c.args == nil && !ok:
		sh.abandon()
	case c.args == nil:
		sh.assignments(nil, redirects)
	default:
		sh.lastArg = c.args[len(c.args)-1]
	}
}

func (sh *shell) perform(c *call, command *syntax.CallExpr) (status int, ok bool) {
	outerCall, outerVars := sh.call, sh.vars
	sh.call = c
	status, ok = sh.evaluate(command)
	sh.call, sh.vars = outerCall, outerVars
	return status, ok
}

// delegate runs one of interp's builtins.
func (sh *shell) delegate(args ...string) error {
	if status, _ := sh.perform(&call{delegated: true}, callOf(args...)); status != 0 {
		return proc.Exit(status)
	}
	return nil
}

// assignments runs a command that has no name.
func (sh *shell) assignments(assigns []*syntax.Assign, redirects []*syntax.Redirect) {
	for _, assign := range assigns {
		sh.expandInto(sh.prepareAssignment(assign))
	}
	sh.traceAssignments("", assigns)
	if status := sh.substatus; sh.redirect(redirects) {
		sh.conclude(status)
	} else {
		sh.conclude(1)
	}
}

// dispatch runs a command whose words are expanded, and returns what interp is still to run.
func (sh *shell) dispatch(c *call, args []string) []string {
	if c.args = args; c.delegated {
		return args
	}
	if sh.jump != noJump { // an expansion that called back has failed
		return doNothing
	}
	sh.trace(args)
	f, isFunction := sh.functions[args[0]]
	switch {
	case !isFunction && len(args) == 1 && args[0] == "exec":
		mark := len(sh.saved)
		sh.conclude(statusOf(sh.redirect(c.redirects)))
		sh.keepFiles(mark)
	case !sh.redirect(c.redirects):
		sh.conclude(1)
	case isFunction:
		c.function = f
		return append([]string{hookScope}, args[1:]...)
	default:
		sh.conclude(sh.runCommand(args))
	}
	return doNothing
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

// functionBody runs within the scope that interp has opened for a function.
func (sh *shell) functionBody(c *call) {
	script, attributes, loops := sh.script, sh.attributes, sh.loops
	sh.script, sh.loops = c.function.script, 0
	sh.enter(&frame{name: c.args[0], script: sh.script, isFunction: true}, func() { sh.statement(c.function.body) })
	sh.script, sh.attributes, sh.loops = script, attributes, loops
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

func (sh *shell) traceAssignments(prefix string, assigns []*syntax.Assign) {
	if !sh.has(xTrace) {
		return
	}
	for _, assign := range assigns {
		sh.traceLine(prefix + assign.Name.Value + "=" + assignedValue(sh.lookup(assign.Name.Value)))
	}
}
