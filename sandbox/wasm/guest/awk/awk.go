// Package awk is POSIX awk with gawk's everyday extensions.
//
// A program is compiled to closures, in which each variable is already resolved to its cell.
// A fatal error is a panic, which [machine.attempt] turns into a message and an exit status.
package awk

import (
	"errors"
	"fmt"
	"strings"

	"skillslate/sandbox/wasm/guest/awk/syntax"
	"skillslate/sandbox/wasm/guest/proc"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{"awk": awk, "gawk": awk}

// version is that of the gawk whose behaviour this follows.
const version = "5.2.1"

// The exit statuses for an error before the program starts and for one while it runs.
const (
	statusInvalid = 1
	statusFatal   = 2
)

func awk(p *proc.Proc) error {
	opts, err := p.Parse("+F|field-separator: v|assign: f|file: e|source: i|include: r|re-interval V|version")
	if err != nil {
		return err
	}
	if opts.Has("V") {
		p.Stdout.Print("GNU Awk ", version, " (compatible)\n")
		return nil
	}
	source, operands, err := loadSource(p, opts)
	if err != nil {
		return err
	}
	for _, assignment := range opts.Values("v") {
		if !strings.Contains(assignment, "=") {
			return fmt.Errorf("`%s' argument to `-v' not in `var=value' form", assignment)
		}
	}
	m := newMachine(p, operands)
	m.sourceName = opts.Value("f", "cmd. line")
	tree, err := syntax.Parse(source, isBuiltin)
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		m.line = mistake.Line
		p.Warnf("%s%s", m.where(), mistake.Text)
		return fmt.Errorf("%s%s^ %w", m.where(), strings.Repeat(" ", mistake.Column), mistake)
	}
	var compiled *program
	if err := m.attempt(statusInvalid, "error", func() { compiled = compile(m, tree) }); err != nil {
		return err
	}
	defer m.closeAll()
	if err := m.attempt(statusFatal, "fatal", func() { m.configure(opts); m.run(compiled) }); err != nil {
		return err
	}
	return proc.Exit(m.status)
}

// loadSource returns the program's text and the operands that are left.
func loadSource(p *proc.Proc, opts proc.Options) (source string, operands []string, err error) {
	if !opts.Has("f", "e") {
		if len(opts.Operands) == 0 {
			return "", nil, errors.New("usage: awk [-F fs] [-v var=value] ['program' | -f progfile] [file ...]")
		}
		return opts.Operands[0], opts.Operands[1:], nil
	}
	var parts []string
	for _, option := range opts.List {
		switch option.Name {
		case "e":
			parts = append(parts, option.Value)
		case "f":
			text, err := p.ReadInput(option.Value)
			if err != nil {
				return "", nil, proc.WithStatus(statusFatal, fmt.Errorf("fatal: cannot read source file %w", err))
			}
			parts = append(parts, string(text))
		}
	}
	return strings.Join(parts, "\n"), opts.Operands, nil
}

func (m *machine) configure(opts proc.Options) {
	for _, option := range opts.List {
		switch option.Name {
		case "F":
			m.assignArgument("FS=" + option.Value)
		case "v":
			if !m.assignArgument(option.Value) {
				m.failf("`%s' does not start with a legal variable name", option.Value)
			}
		case "i":
			if strings.TrimSuffix(option.Value, ".awk") != "inplace" {
				m.failf("cannot include `%s': only `inplace' is supported", option.Value)
			}
			m.input.inPlace = true
		}
	}
}

// assignArgument carries out arg if it has the form var=value.
func (m *machine) assignArgument(arg string) bool {
	name, text, ok := strings.Cut(arg, "=")
	if !ok || name == "" || syntax.NameLength(name) < len(name) {
		return false
	}
	c := compiler{machine: m}
	c.place(syntax.Variable(name)).store(inputValue(syntax.Unescape(text)))
	return true
}
