package files

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

// transferSpec has the options that cp, mv, ln and install share.
const transferSpec = "t|target-directory: T|no-target-directory v|verbose b backup:: S|suffix: "

// A transfer is a run of a command that gives each source a destination.
type transfer struct {
	*proc.Proc
	opts proc.Options
}

type route struct{ from, to string }

// routes pairs each source with its destination. A last operand that is a folder holds them all.
func (t transfer) routes(isFolder func(*proc.Proc, string) bool) ([]route, error) {
	sources, target := t.opts.Operands, t.opts.Value("t", "")
	if !t.opts.Has("t") {
		last := len(sources) - 1
		sources, target = sources[:last], sources[last]
		switch {
		case last == 0:
			return nil, fmt.Errorf("missing destination file operand after '%s'", target)
		case last == 1 && (t.opts.Has("T") || !isFolder(t.Proc, target)):
			return []route{{sources[0], target}}, nil
		case t.opts.Has("T"):
			return nil, fmt.Errorf("extra operand '%s'", t.opts.Operands[2])
		}
	}
	if info, err := t.Stat(target); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("target '%s': %w", target, cmp.Or(err, error(posix.ErrNotDir)))
	}
	routes := make([]route, len(sources))
	for i, source := range sources {
		name := walk.Base(source)
		if t.opts.Has("parents") {
			name = source
		}
		if name == ".." {
			name = "."
		}
		routes[i] = route{source, walk.Join(target, strings.TrimLeft(name, "/"))}
	}
	return routes, nil
}

// each warns of every route on which do fails.
func (t transfer) each(isFolder func(*proc.Proc, string) bool, do func(route) error) error {
	routes, err := t.routes(isFolder)
	if err != nil {
		return err
	}
	sources := map[string]string{} // by destination, so that no source is lost under another of its name
	return forEach(t.Proc, routes, func(r route) error {
		first, isTaken := sources[r.to]
		if isTaken && first != r.from && !isDir(t.Proc, r.to) && !t.opts.Has("n", "backup") {
			return fmt.Errorf("will not overwrite just-created '%s' with '%s'", r.to, r.from)
		}
		err := do(r)
		if err == nil {
			sources[r.to] = r.from
		}
		return err
	})
}

// vacate decides by the options -n, -i, -u and -b what becomes of a file that source is to replace.
func (t transfer) vacate(r route, source posix.Info) (proceed bool, err error) {
	old, err := t.Lstat(r.to)
	switch mode := t.opts.Last("f", "i", "n"); {
	case errors.Is(err, posix.ErrNotExist) && strings.HasSuffix(r.to, "/") && !source.IsDir():
		return false, cannot("create regular file", r.to, posix.ErrNotDir)
	case errors.Is(err, posix.ErrNotExist):
		return true, nil
	case err != nil:
		return false, cannot("stat", r.to, err)
	case mode == "n":
		return false, nil
	case attr.Same(source, old):
		return false, r.sameFile()
	case old.IsDir() && !source.IsDir():
		return false, fmt.Errorf("cannot overwrite directory '%s' with non-directory", r.to)
	case source.IsDir() && !old.IsDir():
		return false, fmt.Errorf("cannot overwrite non-directory '%s' with directory '%s'", r.to, r.from)
	case t.opts.Has("u") && !source.IsDir() && !source.ModTime.After(old.ModTime),
		mode == "i" && !confirm(t.Proc, "overwrite", r.to):
		return false, nil
	}
	err = t.backUp(r.to)
	return err == nil, err
}

func (r route) sameFile() error { return fmt.Errorf("'%s' and '%s' are the same file", r.from, r.to) }

// backUp moves an existing file aside, if the options ask for that.
func (t transfer) backUp(name string) error {
	if !t.opts.Has("b", "backup", "S") {
		return nil
	}
	numbered, count := "", 0
	for err := error(nil); err == nil; _, err = t.Lstat(numbered) {
		count++
		numbered = name + ".~" + itoa(count) + "~"
	}
	backup := name + t.opts.Value("S", "~")
	switch method := t.opts.Value("backup", ""); method {
	case "none", "off":
		return nil
	case "simple", "never":
	case "numbered", "t":
		backup = numbered
	case "", "existing", "nil":
		if count > 1 {
			backup = numbered
		}
	default:
		return fmt.Errorf("invalid argument ‘%s’ for ‘backup type’", method)
	}
	return cannot("backup", name, t.Rename(name, backup))
}

func (t transfer) report(verb string, r route) {
	if t.opts.Has("v") {
		t.Stdout.Print(verb, "'", r.from, "' -> '", r.to, "'\n")
	}
}

func mv(p *proc.Proc) error {
	opts, err := parse(p, transferSpec+"f|force i|interactive n|no-clobber u|update")
	if err != nil {
		return err
	}
	t := transfer{p, opts}
	return t.each(isDir, t.move)
}

func (t transfer) move(r route) error {
	source, err := t.Lstat(r.from)
	if err != nil {
		return cannot("stat", r.from, err)
	}
	if proceed, err := t.vacate(r, source); !proceed {
		return err
	}
	if t.leadsTo(r) {
		return r.sameFile()
	}
	if err = posix.ErrBusy; !endsInDots(r.from) {
		err = t.Rename(r.from, r.to)
	}
	switch {
	case errors.Is(err, posix.ErrInvalid):
		return fmt.Errorf("cannot move '%s' to a subdirectory of itself, '%s'", r.from, r.to)
	case err != nil:
		return fmt.Errorf("cannot move '%s' to '%s': %w", r.from, r.to, err)
	}
	t.report("renamed ", r)
	return nil
}

// leadsTo reports whether the source is a link to the destination, which would be lost under it.
func (t transfer) leadsTo(r route) bool {
	target, _ := t.Stat(r.from) // what is missing is the same as nothing
	old, _ := t.Lstat(r.to)
	return attr.Same(target, old)
}

func ln(p *proc.Proc) error {
	opts, err := parse(p, transferSpec+"s|symbolic f|force no-dereference|n r|relative")
	if err != nil {
		return err
	}
	if opts.Has("r") && !opts.Has("s") {
		return errors.New("cannot do --relative without --symbolic")
	}
	if len(opts.Operands) == 1 && !opts.Has("t", "T") {
		opts.Operands = append(opts.Operands, ".")
	}
	t := transfer{p, opts}
	return t.each(func(p *proc.Proc, name string) bool {
		info, _ := p.Lstat(name)
		return isDir(p, name) && (!info.IsLink() || !opts.Has("no-dereference"))
	}, t.link)
}

func (t transfer) link(r route) error {
	kind, arrow, create := "symbolic", "' -> '", t.Symlink
	source, err := t.Lstat(r.from)
	switch {
	case t.opts.Has("s"):
	case err != nil:
		return fmt.Errorf("failed to access '%s': %w", r.from, err)
	case source.IsDir():
		return fmt.Errorf("%s: hard link not allowed for directory", r.from)
	default:
		kind, arrow, create = "hard", "' => '", t.Link
	}
	if err := t.clearForLink(r, source); err != nil {
		return err
	}
	if t.opts.Has("r") {
		from, fromErr := resolveMissing(t.Proc, r.from)
		dir, dirErr := resolveMissing(t.Proc, walk.Dir(r.to))
		if err := cmp.Or(fromErr, dirErr); err != nil {
			return cannot("resolve", r.from, err)
		}
		r.from = relative(dir, from)
	}
	if err := create(r.from, r.to); err != nil {
		return fmt.Errorf("failed to create %s link '%s': %w", kind, r.to, err)
	}
	if t.opts.Has("v") {
		t.Stdout.Print("'", r.to, arrow, r.from, "'\n")
	}
	return nil
}

func (t transfer) clearForLink(r route, source posix.Info) error {
	old, err := t.Lstat(r.to)
	switch exists := err == nil; {
	case !exists || !t.opts.Has("f", "b", "backup", "S"):
		return nil
	case old.IsDir():
		return fmt.Errorf("%s: cannot overwrite directory", r.to)
	case attr.Same(source, old) && t.place(r.from) == t.place(r.to):
		return r.sameFile()
	}
	if err := t.backUp(r.to); err != nil {
		return err
	}
	return removeIfExists(t.Proc, r.to)
}

// place tells two names of one file apart.
func (t transfer) place(name string) string {
	dir, _ := t.Realpath(walk.Dir(name)) // it exists, as name does
	return walk.Join(dir, walk.Base(name))
}
