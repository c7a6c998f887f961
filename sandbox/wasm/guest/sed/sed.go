// Package sed is GNU sed.
package sed

import (
	"errors"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{"sed": sed}

const spec = "n|quiet|silent e|expression: E|r|regexp-extended i|in-place:: f|file: s|separate z|null-data " +
	"u|unbuffered l|line-length: follow-symlinks"

// Exit statuses.
const (
	statusBadInput = 2
	statusIO       = 4
)

func sed(p *proc.Proc) error {
	opts, err := p.Parse(spec)
	if err != nil {
		return err
	}
	script, err := takeScript(p, &opts)
	if err != nil {
		return err
	}
	flags := regex.Locale(p.Getenv) | regex.Strict
	if opts.Has("E") {
		flags |= regex.Extended
	}
	commands, err := parse(script, flags)
	if err != nil {
		return err
	}
	e := &editor{
		p: p, commands: commands, eol: '\n', singleBytes: flags&regex.Bytes != 0,
		quiet: opts.Has("n") || strings.HasPrefix(script, "#n\n"), unbuffered: opts.Has("u"),
	}
	if e.wrap, err = strconv.Atoi(opts.Value("l", "70")); err != nil {
		return errors.New("invalid line length")
	}
	if opts.Has("z") {
		e.eol = 0
	}
	defer e.closeFiles()
	if err := e.openFiles(); err != nil {
		return err
	}
	err = e.editAll(opts)
	if _, quit := errors.AsType[proc.Exit](err); p.Warned() && (err == nil || quit) {
		return proc.Exit(statusBadInput)
	}
	return err
}

// takeScript returns the script, which is the first operand unless options give it.
func takeScript(p *proc.Proc, opts *proc.Options) (string, error) {
	var parts []string
	for _, option := range opts.List {
		switch option.Name {
		case "e":
			parts = append(parts, option.Value)
		case "f":
			data, err := p.ReadInput(option.Value)
			if err != nil {
				return "", ioFailure("couldn't open file %w", err)
			}
			parts = append(parts, strings.TrimSuffix(string(data), "\n"))
		}
	}
	if parts == nil {
		if len(opts.Operands) == 0 {
			return "", errors.New("usage: sed [OPTION]... SCRIPT [FILE]")
		}
		parts, opts.Operands = opts.Operands[:1], opts.Operands[1:]
	}
	return strings.Join(parts, "\n"), nil
}

func (e *editor) editAll(opts proc.Options) error {
	names := opts.Operands
	switch {
	case len(names) == 0 && opts.Has("i"):
		return ioFailure("no input files")
	case len(names) == 0:
		return e.edit([]string{"-"}, e.stdout)
	case !opts.Has("i", "s"):
		return e.edit(names, e.stdout)
	}
	for _, name := range names {
		var err error
		if opts.Has("i") {
			err = e.editInPlace(name, opts.Value("i", ""), opts.Has("follow-symlinks"))
		} else {
			err = e.edit([]string{name}, e.stdout)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
