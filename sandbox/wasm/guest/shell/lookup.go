package shell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/proc"
)

func (sh *shell) builtin(args []string) error {
	if len(args) > 0 && builtins[args[0]] == nil {
		return fmt.Errorf("%s: not a shell builtin", args[0])
	}
	return sh.command(args)
}

func (sh *shell) command(args []string) error {
	opts, err := parseFlags("v V p", args)
	switch {
	case err != nil || len(opts.Operands) == 0:
		return err
	case opts.Has("V"):
		return sh.typeBuiltin(opts.Operands)
	case !opts.Has("v"):
		sh.nest(func() { sh.conclude(sh.runCommand(opts.Operands)) })
		return proc.Exit(sh.status)
	}
	err = proc.Exit(1)
	for _, name := range opts.Operands {
		if meanings := sh.meanings(name); len(meanings) > 0 {
			err = sh.printf("%s\n", meanings[0].name)
		}
	}
	return err
}

// A meaning is one thing that a command name can stand for.
type meaning struct{ kind, name, description string }

func (sh *shell) meanings(name string) (found []meaning) {
	if syntax.IsKeyword(name) {
		found = append(found, meaning{"keyword", name, "a shell keyword"})
	}
	if f, ok := sh.functions[name]; ok {
		found = append(found, meaning{"function", name, "a function\n" + name + " () \n" + f.text()})
	}
	if builtins[name] != nil {
		found = append(found, meaning{"builtin", name, "a shell builtin"})
	}
	if file, err := sh.lookPath(name); err == nil {
		found = append(found, meaning{"file", file, file})
	}
	return found
}

func (sh *shell) typeBuiltin(args []string) error {
	opts, err := parseFlags("a t p P", args)
	var listing []byte
	for _, name := range opts.Operands {
		meanings := sh.meanings(name)
		if opts.Has("P") {
			meanings = slices.DeleteFunc(meanings, func(m meaning) bool { return m.kind != "file" })
		}
		if len(meanings) == 0 {
			if err = proc.Exit(1); !opts.Has("t", "p", "P") {
				sh.warnf("type: %s: not found", name)
			}
		} else if !opts.Has("a") {
			meanings = meanings[:1]
		}
		for _, m := range meanings {
			switch {
			case opts.Has("t"):
				listing = fmt.Appendln(listing, m.kind)
			case !opts.Has("p", "P"):
				listing = fmt.Appendln(listing, name, "is", m.description)
			case m.kind == "file":
				listing = fmt.Appendln(listing, m.name)
			}
		}
	}
	return cmp.Or(sh.write(listing), err)
}

// hash remembers nothing. Scripts use it to ask whether a command exists.
func (sh *shell) hash(args []string) error {
	opts, err := parseFlags("r", args)
	for _, name := range opts.Operands {
		if !strings.Contains(name, "/") && len(sh.meanings(name)) == 0 {
			err = proc.Exit(sh.report("hash", fmt.Errorf("%s: not found", name)))
		}
	}
	return err
}

// compgen lists the variables or functions that start with a word, or the files that match a pattern.
func (sh *shell) compgen(args []string) error {
	opts, err := parseFlags("v e A: G:", args)
	var names []string
	switch kind := cmp.Or(opts.Last("v", "e", "G"), opts.Value("A", "")); {
	case err != nil:
		return err
	case kind == "G":
		names = sh.glob(opts.Value("G", ""))
	case kind == "v" || kind == "variable":
		names = sh.names((*variable).isAssigned)
	case kind == "e" || kind == "export":
		names = sh.names(func(v *variable) bool { return v.assigned && v.is(exported) })
	case kind == "function":
		names = slices.Sorted(maps.Keys(sh.functions))
	default:
		return usagef("%s: unsupported action", kind)
	}
	if len(opts.Operands) > 0 {
		names = withPrefix(names, opts.Operands[0])
	}
	if len(names) == 0 {
		return proc.Exit(1)
	}
	return sh.printf("%s\n", strings.Join(names, "\n"))
}

func withPrefix(names []string, prefix string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

func (sh *shell) alias(args []string) (err error) {
	if len(args) == 0 {
		args = slices.Sorted(maps.Keys(sh.aliases))
	}
	for _, arg := range args {
		if name, text, ok := strings.Cut(arg, "="); ok {
			sh.aliases = with(sh.aliases, name, text)
		} else if text, ok := sh.aliases[name]; ok {
			err = cmp.Or(sh.printf("alias %s=%s\n", name, singleQuote(text)), err)
		} else {
			err = fmt.Errorf("%s: not found", name)
		}
	}
	return err
}

func (sh *shell) unalias(args []string) error {
	opts, err := parseFlags("a", args)
	if opts.Has("a") {
		sh.aliases = nil
	}
	for _, name := range opts.Operands {
		if _, ok := sh.aliases[name]; !ok {
			err = fmt.Errorf("%s: not found", name)
		}
		sh.aliases = without(sh.aliases, name)
	}
	return err
}

// runAlias reports whether a command starts with an alias, and runs it if so.
func (sh *shell) runAlias(command *syntax.CallExpr, redirects []*syntax.Redirect) bool {
	if len(command.Args) == 0 {
		return false
	}
	name := command.Args[0].Lit()
	text, ok := sh.aliases[name]
	if !ok {
		return false
	}
	for _, assign := range slices.Backward(command.Assigns) {
		text = sh.script.text(assign) + " " + text
	}
	for _, word := range command.Args[1:] {
		text += " " + sh.script.text(word)
	}
	if !sh.redirect(redirects) {
		sh.conclude(1)
		return true
	}
	defer func(all map[string]string) { sh.aliases = all }(sh.aliases)
	sh.aliases = without(sh.aliases, name)
	sh.runInline(text)
	return true
}
