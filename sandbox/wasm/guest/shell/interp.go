package shell

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/posix"
)

// The commands by which interp calls back. No script can spell them.
const (
	hookCallback = "\x00callback" // run the script's callback with this index
	hookWatch    = "\x00watch"    // take note of the current scope
	hookScope    = "\x00scope"    // interp's one function, which opens a scope for hookBody
	hookBody     = "\x00body"     // run the function being called
)

var (
	doNothing = []string{":"}
	watchCall = callOf(hookWatch)
	scopeBody = &syntax.Stmt{Cmd: callOf(hookBody)}
)

func quoted(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: text}}}
}

func callOf(args ...string) *syntax.CallExpr {
	call := &syntax.CallExpr{}
	for _, arg := range args {
		call.Args = append(call.Args, quoted(arg))
	}
	return call
}

func shellOf(ctx context.Context) *shell { return ctx.Value(shellKey{}).(*shell) }

// startRunner makes the first shell's runner. It needs no handlers to open files or run programs:
// it is given no redirections, and onCall leaves it nothing but a few of its builtins.
func (sh *shell) startRunner() {
	inDir := func(r *interp.Runner) error {
		r.Dir = sh.proc.Dir // interp.Dir would ask the operating system
		return nil
	}
	sh.runner, _ = interp.New( // none of these options can fail
		inDir,
		interp.Env(initialVariables(sh.proc.Env)),
		interp.CallHandler(onCall),
		interp.ReadDirHandler2(onReadDir),
		interp.StatHandler(func(context.Context, string, bool) (fs.FileInfo, error) {
			return fileInfo{posix.Info{Mode: fs.ModeDir}}, nil // only changeDir leads here, having checked
		}),
		interp.AccessHandler(func(context.Context, string, interp.AccessMode) error { return nil }),
	)
	sh.runner.Reset()
	sh.runner.Funcs = map[string]*syntax.Stmt{hookScope: scopeBody}
	sh.watchVariables()
}

// watchVariables connects a new runner to its shell.
func (sh *shell) watchVariables() {
	sh.configure(interp.StdIO(nil, runnerOutput{sh}, runnerErrors{sh}))
	sh.run(watchCall)
}

// configure applies an option that is known to be valid.
func (sh *shell) configure(option interp.RunnerOption) {
	if err := option(sh.runner); err != nil {
		panic(err)
	}
}

func (sh *shell) setArguments(args []string) {
	sh.configure(interp.Params(append([]string{"--"}, args...)...))
}

// evaluate has interp run a command of the current script. It is not ok if interp reported an error.
func (sh *shell) evaluate(command syntax.Command) (status int, ok bool) {
	sh.refreshSpecials()
	return sh.run(command)
}

// run is evaluate for a command that reads no special parameter.
func (sh *shell) run(command syntax.Command) (status int, ok bool) {
	before := sh.complaints
	code, _ := errors.AsType[interp.ExitStatus](sh.runner.Run(sh.ctx, command))
	if sh.runner.Exited() { // by set -u or ${name?}
		if sh.exitWith(1); sh.has(commandString) && !sh.isSubshell && !sh.has(errExit) {
			sh.status = 127
		}
	}
	return int(code), sh.complaints == before
}

// onCall is called with each command's expanded words, and returns what interp is still to run.
func onCall(ctx context.Context, args []string) ([]string, error) {
	sh, handler := shellOf(ctx), interp.HandlerCtx(ctx)
	switch args[0] {
	case hookCallback:
		index, _ := strconv.Atoi(args[1])
		sh.script.callbacks[index](sh, handler.Stdout)
	case hookWatch:
		sh.vars = handler.Env
	case hookBody:
		sh.vars = handler.Env
		sh.functionBody(sh.call)
	default:
		sh.vars = handler.Env
		return sh.dispatch(sh.call, args), nil
	}
	return doNothing, nil
}

func onReadDir(ctx context.Context, dir string) ([]fs.DirEntry, error) {
	p := shellOf(ctx).proc
	p.Checkpoint()
	infos, err := p.ReadDir(dir)
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(fileInfo{info})
	}
	return entries, err
}

type fileInfo struct{ info posix.Info }

func (f fileInfo) Name() string       { return f.info.Name }
func (f fileInfo) Size() int64        { return f.info.Size }
func (f fileInfo) Mode() fs.FileMode  { return f.info.Mode }
func (f fileInfo) ModTime() time.Time { return f.info.ModTime }
func (f fileInfo) IsDir() bool        { return f.info.IsDir() }
func (f fileInfo) Sys() any           { return nil }

type runnerOutput struct{ sh *shell }

func (o runnerOutput) Write(text []byte) (int, error) { return len(text), o.sh.write(text) }

type runnerErrors struct{ sh *shell }

var inBashWords = strings.NewReplacer("division by zero", "division by 0", hiddenPrefix+"!", "$!")

func (e runnerErrors) Write(message []byte) (int, error) {
	e.sh.complaints++
	e.sh.warnf("%s", inBashWords.Replace(strings.TrimSuffix(string(message), "\n")))
	return len(message), nil
}

// An environment is the scope outside all of interp's.
type environment map[string]expand.Variable

func (e environment) Get(name string) expand.Variable { return e[name] }

func (e environment) Each(yield func(string, expand.Variable) bool) {
	for name, variable := range e {
		if !yield(name, variable) {
			return
		}
	}
}

func initialVariables(exported []string) environment {
	text := func(value string) expand.Variable {
		return expand.Variable{Set: true, Kind: expand.String, Str: value}
	}
	root := expand.Variable{Set: true, ReadOnly: true, Kind: expand.String, Str: "0"}
	vars := make(environment, len(exported)+8)
	vars["HOME"], vars["PATH"] = text("/root"), text(defaultPath)
	vars["BASH_VERSION"], vars["UID"], vars["EUID"], vars["GID"] = text(version), root, root, text("0")
	vars["BASH"], vars["HOSTNAME"] = text("/bin/bash"), text("sandbox")
	for _, pair := range exported {
		name, value, _ := strings.Cut(pair, "=")
		if !strings.HasPrefix(name, functionPrefix) {
			vars[name] = expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: value}
		}
	}
	return vars
}
