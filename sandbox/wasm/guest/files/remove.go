package files

import (
	"errors"
	"fmt"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

func endsInDots(name string) bool { return walk.Base(name) == "." || walk.Base(name) == ".." }

func removeIfExists(p *proc.Proc, name string) error {
	if err := p.Remove(name); !errors.Is(err, posix.ErrNotExist) {
		return cannot("remove", name, err)
	}
	return nil
}

func rm(p *proc.Proc) error {
	opts, err := p.Parse("f|force i|interactive I r|R|recursive d|dir v|verbose preserve-root one-file-system")
	if err != nil {
		return err
	}
	r := remover{p, opts, opts.Last("f", "i") == "f", map[*walk.Entry]bool{}}
	if len(opts.Operands) == 0 && !r.force {
		return errMissingOperand
	}
	if opts.Last("f", "i", "I") == "I" && (opts.Has("r") || len(opts.Operands) > 3) &&
		!confirm(p, "remove", strings.Join(opts.Operands, "', '")) {
		return nil
	}
	return forEach(p, opts.Operands, func(name string) error {
		err := walk.Walker{Enter: r.enter, Leave: r.leave}.Walk(p, name)
		if r.ignores(err) {
			return nil
		}
		return cannot("remove", name, err)
	})
}

type remover struct {
	*proc.Proc
	opts  proc.Options
	force bool
	kept  map[*walk.Entry]bool // folders in which something stays
}

func (r remover) ignores(err error) bool {
	return r.force && (errors.Is(err, posix.ErrNotExist) || errors.Is(err, posix.ErrNotDir))
}

func (r remover) enter(e *walk.Entry) bool {
	if !e.IsDir() || e.Depth > 0 {
		return true
	}
	switch root, _ := r.Stat("/"); {
	case !r.opts.Has("r", "d"):
		r.Warn(cannot("remove", e.Path, posix.ErrIsDir))
	case endsInDots(e.Path):
		r.Warnf("refusing to remove '.' or '..' directory: skipping '%s'", e.Path)
	case !r.opts.Has("r"):
		r.leave(e)
	case attr.Same(root, e.Info):
		r.Warnf("it is dangerous to operate recursively on '/'")
	default:
		return true
	}
	return false
}

func (r remover) leave(e *walk.Entry) {
	if r.kept[e] || r.opts.Last("f", "i") == "i" && !confirm(r.Proc, "remove "+typeName(e.Info), e.Path) {
		r.kept[e.Parent] = true
		return
	}
	switch err := r.Remove(e.Path); {
	case r.ignores(err):
	case err != nil:
		r.Warn(cannot("remove", e.Path, err))
		r.kept[e.Parent] = true
	case r.opts.Has("v") && e.IsDir():
		r.Stdout.Print("removed directory '", e.Path, "'\n")
	case r.opts.Has("v"):
		r.Stdout.Print("removed '", e.Path, "'\n")
	}
}

func rmdir(p *proc.Proc) error {
	opts, err := parse(p, "p|parents v|verbose ignore-fail-on-non-empty")
	if err != nil {
		return err
	}
	return forEach(p, opts.Operands, func(name string) error {
		for {
			if opts.Has("v") {
				p.Stdout.Print("rmdir: removing directory, '", name, "'\n")
			}
			if err := removeDir(p, name); errors.Is(err, posix.ErrNotEmpty) && opts.Has("ignore-fail-on-non-empty") {
				return nil
			} else if err != nil {
				return fmt.Errorf("failed to remove '%s': %w", name, err)
			}
			if name = walk.Dir(name); name == "." || !opts.Has("p") {
				return nil
			}
		}
	})
}

func removeDir(p *proc.Proc, name string) error {
	switch info, err := p.Lstat(name); {
	case err != nil:
		return err
	case !info.IsDir():
		return posix.ErrNotDir
	case endsInDots(name):
		return posix.ErrInvalid
	}
	return p.Remove(name)
}

func unlink(p *proc.Proc) error {
	opts, err := parse(p, "")
	if err != nil {
		return err
	}
	if len(opts.Operands) > 1 {
		return fmt.Errorf("extra operand ‘%s’", opts.Operands[1])
	}
	name := opts.Operands[0]
	if info, _ := p.Lstat(name); info.IsDir() {
		return cannot("unlink", name, posix.ErrIsDir)
	}
	return cannot("unlink", name, p.Remove(name))
}
