package files

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

func terminator(opts proc.Options) string {
	if opts.Has("z") {
		return "\x00"
	}
	return "\n"
}

func basename(p *proc.Proc) error {
	opts, err := parse(p, "+a|multiple s|suffix: z|zero")
	if err != nil {
		return err
	}
	names, suffix := opts.Operands, opts.Value("s", "")
	if !opts.Has("a", "s") && len(names) > 1 {
		if len(names) > 2 {
			return fmt.Errorf("extra operand ‘%s’", names[2])
		}
		names, suffix = names[:1], names[1]
	}
	for _, name := range names {
		base := walk.Base(name)
		p.Stdout.Print(cmp.Or(strings.TrimSuffix(base, suffix), base), terminator(opts))
	}
	return nil
}

func dirname(p *proc.Proc) error {
	opts, err := parse(p, "z|zero")
	for _, name := range opts.Operands {
		p.Stdout.Print(walk.Dir(name), terminator(opts))
	}
	return err
}

func readlink(p *proc.Proc) error {
	opts, err := parse(p, "f|canonicalize e|canonicalize-existing m|canonicalize-missing n|no-newline z|zero "+
		"q|quiet|s|silent v|verbose")
	if err != nil {
		return err
	}
	end := terminator(opts)
	if opts.Has("n") && len(opts.Operands) == 1 {
		end = ""
	}
	if !opts.Has("f", "e", "m") {
		return printPaths(p, opts.Operands, p.Readlink, end, !opts.Has("v"))
	}
	return printPaths(p, opts.Operands, resolver(p, opts), end, !opts.Has("v"))
}

func realpath(p *proc.Proc) error {
	opts, err := parse(p, "e|canonicalize-existing m|canonicalize-missing no-symlinks|s|strip P|physical z|zero "+
		"q|quiet relative-to: relative-base:")
	if err != nil {
		return err
	}
	resolve := resolver(p, opts)
	if !opts.Has("relative-to", "relative-base") {
		return printPaths(p, opts.Operands, resolve, terminator(opts), opts.Has("q"))
	}
	base, baseErr := resolve(opts.Value("relative-base", "/"))
	from, fromErr := resolve(opts.Value("relative-to", base))
	if err := cmp.Or(baseErr, fromErr); err != nil {
		return fmt.Errorf("%s: %w", opts.Value("relative-to", opts.Value("relative-base", "")), err)
	}
	isInBase := func(name string) bool { return !strings.HasPrefix(relative(base, name)+"/", "../") }
	return printPaths(p, opts.Operands, func(name string) (string, error) {
		name, err := resolve(name)
		if isInBase(name) && isInBase(from) {
			name = relative(from, name)
		}
		return name, err
	}, terminator(opts), opts.Has("q"))
}

func printPaths(p *proc.Proc, names []string, convert func(string) (string, error), end string, quiet bool) (status error) {
	for _, name := range names {
		if converted, err := convert(name); err == nil {
			p.Stdout.Print(converted, end)
		} else if status = proc.Exit(1); !quiet {
			p.Warnf("%s: %w", name, err)
		}
	}
	return status
}

// resolver returns the way to make a name canonical that the options ask for.
func resolver(p *proc.Proc, opts proc.Options) func(string) (string, error) {
	return func(name string) (string, error) {
		need := opts.Last("f", "e", "m")
		if need == "e" || name == "" {
			if _, err := p.Stat(name); err != nil {
				return "", err
			}
		}
		switch {
		case opts.Has("no-symlinks") && need != "m" && endsInDots(name) && !isDir(p, name):
			return "", posix.ErrNotExist
		case opts.Has("no-symlinks"):
			return path.Clean(p.Abs(name)), nil
		case need == "m":
			return resolveMissing(p, name)
		}
		return p.Realpath(name)
	}
}

// resolveMissing makes a name canonical, though any part of it may not exist.
func resolveMissing(p *proc.Proc, name string) (string, error) {
	resolved := "/"
	for part := range strings.SplitSeq(p.Abs(name), "/") {
		resolved = path.Join(resolved, part)
		if followed, err := p.Realpath(resolved); err == nil {
			resolved = followed
		} else if errors.Is(err, posix.ErrNameTooLong) {
			return "", err
		}
	}
	return resolved, nil
}

// relative returns the way from one canonical path to another.
func relative(dir, name string) string {
	isSlash := func(r rune) bool { return r == '/' }
	up, down := strings.FieldsFunc(dir, isSlash), strings.FieldsFunc(name, isSlash)
	for len(up) > 0 && len(down) > 0 && up[0] == down[0] {
		up, down = up[1:], down[1:]
	}
	return cmp.Or(path.Join(append(slices.Repeat([]string{".."}, len(up)), down...)...), ".")
}
