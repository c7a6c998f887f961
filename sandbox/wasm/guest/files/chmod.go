package files

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

func chmod(p *proc.Proc) error {
	// In `chmod -x file` the mode looks like an option.
	dashed := ""
	if i := slices.IndexFunc(p.Args, isDashedMode); i > 0 {
		dashed, p.Args = p.Args[i], slices.Concat(p.Args[:i], p.Args[i+1:])
	}
	opts, err := parse(p, "R|recursive v|verbose c|changes reference:")
	if err != nil {
		return err
	}
	mode, names := opts.Operands[0], opts.Operands[1:]
	if dashed != "" {
		mode, names = dashed, opts.Operands
	} else if opts.Has("reference") {
		info, err := p.Stat(opts.Value("reference", ""))
		if err != nil {
			return cannot("stat", opts.Value("reference", ""), err)
		}
		mode, names = fmt.Sprintf("%05o", attr.Octal(info.Mode)), opts.Operands
	}
	if len(names) == 0 {
		return fmt.Errorf("missing operand after ‘%s’", mode)
	}
	change, err := attr.ParseChange(mode)
	if err != nil {
		return err
	}
	walker := walk.Walker{Links: walk.FollowRoot, Enter: func(e *walk.Entry) bool {
		warn(p, changeMode(p, e, change, opts))
		return opts.Has("R")
	}}
	return forEach(p, names, func(name string) error { return cannot("access", name, walker.Walk(p, name)) })
}

func isDashedMode(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.IndexByte("rwxXstugo01234567", arg[1]) >= 0
}

func changeMode(p *proc.Proc, e *walk.Entry, change attr.Change, opts proc.Options) error {
	if e.IsLink() && e.Depth == 0 {
		return cannot("access", e.Path, posix.ErrNotExist)
	} else if e.IsLink() {
		return nil
	}
	mode := change.Apply(e.Mode, p.Umask)
	if err := p.Chmod(e.Path, mode); err != nil {
		return fmt.Errorf("changing permissions of '%s': %w", e.Path, err)
	}
	if mode != e.Mode && opts.Has("v", "c") {
		p.Stdout.Printf("mode of '%s' changed from %04o (%s) to %04o (%s)\n",
			e.Path, attr.Octal(e.Mode), attr.Symbolic(e.Mode)[1:], attr.Octal(mode), attr.Symbolic(mode)[1:])
	} else if opts.Has("v") {
		p.Stdout.Printf("mode of '%s' retained as %04o (%s)\n", e.Path, attr.Octal(mode), attr.Symbolic(mode)[1:])
	}
	return nil
}

// chown is chgrp too. Root owns everything already, so it only checks its operands.
func chown(p *proc.Proc) error {
	opts, err := parse(p, "R|recursive h|no-dereference c|changes")
	if err != nil {
		return err
	}
	if len(opts.Operands) == 1 {
		return fmt.Errorf("missing operand after ‘%s’", opts.Operands[0])
	}
	if err := checkOwner(strings.SplitN(opts.Operands[0], ":", 2)...); err != nil {
		return err
	}
	return forEach(p, opts.Operands[1:], func(name string) error {
		_, err := p.Lstat(name)
		return cannot("access", name, err)
	})
}

func checkOwner(names ...string) error {
	for _, name := range names {
		if name != "" && !attr.IsOwner(name) {
			return fmt.Errorf("invalid user or group: ‘%s’ (root is the only one)", name)
		}
	}
	return nil
}
