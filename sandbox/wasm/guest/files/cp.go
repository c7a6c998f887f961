package files

import (
	"fmt"
	"io/fs"
	"math"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

type copier struct {
	transfer
	links                         walk.Links
	keepMode, keepTime, keepLinks bool
	defaultMode                   bool
	filled                        map[uint64]bool   // the folders being copied to, by inode
	copies                        map[uint64]string // where each file with several names went first
}

func cp(p *proc.Proc) error {
	opts, err := parse(p, transferSpec+"r|R|recursive a|archive p preserve:: no-preserve: f|force i|interactive "+
		"n|no-clobber u|update L|dereference P|no-dereference H d l|link s|symbolic-link parents remove-destination "+
		"x|one-file-system reflink::")
	if err != nil {
		return err
	}
	c := &copier{transfer: transfer{p, opts}, links: walk.FollowRoot, copies: map[uint64]string{}}
	if opts.Has("r", "a", "d") {
		c.links = walk.FollowNone
	}
	c.links = walk.LinksOption(opts, c.links)
	if err := c.choosePreserved(); err != nil {
		return err
	}
	if opts.Has("parents") {
		return c.each(func(*proc.Proc, string) bool { return true }, c.copyTree)
	}
	return c.each(isDir, c.copyTree)
}

func (c *copier) choosePreserved() error {
	for _, option := range c.opts.List {
		list, keep := option.Value, option.Name != "no-preserve"
		switch {
		case option.Name == "a":
			list = "all"
		case option.Name == "d":
			list = "links"
		case option.Name == "p", option.Name == "preserve" && list == "":
			list = "mode,timestamps"
		case !strings.HasSuffix(option.Name, "preserve"):
			continue
		}
		for name := range strings.SplitSeq(strings.ReplaceAll(list, "all", "mode,timestamps,links"), ",") {
			switch name {
			case "mode":
				c.keepMode, c.defaultMode = keep, !keep
			case "timestamps":
				c.keepTime = keep
			case "links":
				c.keepLinks = keep
			case "ownership", "xattr":
			default:
				return fmt.Errorf("invalid argument ‘%s’ for ‘--%s’", name, option.Name)
			}
		}
	}
	return nil
}

func (c *copier) copyTree(root route) error {
	c.filled = map[uint64]bool{}
	routeOf := func(e *walk.Entry) route { return route{e.Path, walk.Join(root.to, e.Below())} }
	return cannot("stat", root.from, walk.Walker{
		Links: c.links,
		Enter: func(e *walk.Entry) bool {
			if c.filled[e.Inode] {
				c.Warnf("cannot copy a directory, '%s', into itself, '%s'", root.from, root.to)
				return false
			}
			copied, err := c.copy(routeOf(e), e)
			warn(c.Proc, err)
			return copied && err == nil
		},
		Leave: func(e *walk.Entry) { warn(c.Proc, c.preserve(routeOf(e).to, e.Info)) },
	}.Walk(c.Proc, root.from))
}

func (c *copier) copy(r route, e *walk.Entry) (copied bool, err error) {
	switch {
	case e.IsDir() && !c.opts.Has("r", "a"):
		return false, fmt.Errorf("-r not specified; omitting directory '%s'", r.from)
	case e.IsLink() && (c.links == walk.FollowAll || c.links == walk.FollowRoot && e.Depth == 0):
		return false, cannot("stat", r.from, posix.ErrNotExist)
	case e.Depth == 0 && c.opts.Has("parents"):
		if err := makeParents(c.Proc, walk.Dir(r.to), func(string) {}); err != nil {
			return false, err
		}
	}
	if old, err := c.Stat(r.to); err == nil && old.IsDir() && e.IsDir() && !attr.Same(old, e.Info) {
		c.filled[old.Inode] = true
		return true, nil
	}
	if proceed, err := c.vacate(r, e.Info); !proceed {
		return false, err
	}
	if err := c.create(r, e.Info); err != nil {
		return false, err
	}
	c.report("", r)
	return true, nil
}

func (c *copier) create(r route, source posix.Info) error {
	perm := source.Mode.Perm()
	if source.IsDir() {
		if c.defaultMode {
			perm = 0o777
		}
		err := c.Mkdir(r.to, perm)
		if made, statErr := c.Stat(r.to); statErr == nil {
			c.filled[made.Inode] = true
		}
		return cannot("create directory", r.to, err)
	}
	first, isCopied := c.copies[source.Inode]
	if c.keepLinks && source.Links > 1 && !isCopied {
		c.copies[source.Inode] = r.to
	}
	if source.IsLink() || isCopied || c.opts.Has("l", "s", "remove-destination") {
		if err := c.unlinkDestination(r, source); err != nil {
			return err
		}
	}
	switch {
	case isCopied:
		return cannot("create hard link", r.to, c.Link(first, r.to))
	case c.opts.Has("l"):
		return cannot("create hard link", r.to, c.Link(r.from, r.to))
	case c.opts.Has("s") && r.from[0] != '/' && walk.Dir(r.to) != ".":
		return fmt.Errorf("%s: can make relative symbolic links only in current directory", r.to)
	case c.opts.Has("s"):
		return cannot("create symbolic link", r.to, c.Symlink(r.from, r.to))
	case source.IsLink():
		target, _ := c.Readlink(r.from) // Symlink refuses an empty target
		return cannot("create symbolic link", r.to, c.Symlink(target, r.to))
	case c.defaultMode:
		perm = 0o666
	}
	return copyContents(c.Proc, r, source, perm)
}

func (c *copier) unlinkDestination(r route, source posix.Info) error {
	if c.opts.Has("l", "s") && !c.opts.Has("f", "remove-destination") {
		return nil
	}
	if source.IsLink() && c.leadsTo(r) {
		return r.sameFile()
	}
	return removeIfExists(c.Proc, r.to)
}

func copyContents(p *proc.Proc, r route, source posix.Info, perm fs.FileMode) error {
	if old, err := p.Stat(r.to); attr.Same(source, old) {
		return r.sameFile()
	} else if link, _ := p.Lstat(r.to); link.IsLink() && err != nil {
		return fmt.Errorf("not writing through dangling symlink '%s'", r.to)
	}
	from, err := p.Open(r.from)
	if err != nil {
		return cannot("open", r.from, err)
	}
	defer from.Close()
	to, err := p.OpenFile(r.to, posix.Write|posix.Create|posix.Truncate, perm)
	if err != nil {
		return cannot("create regular file", r.to, err)
	}
	defer to.Close()
	size := source.Size // which keeps the buffer for a small file small
	if !source.Mode.IsRegular() {
		size = math.MaxInt64
	}
	_, err = pour(p, to, from, size)
	return cannot("read", r.from, err)
}

func (c *copier) preserve(name string, source posix.Info) (err error) {
	if source.IsLink() || c.opts.Has("s") {
		return nil
	}
	if c.keepMode {
		err = c.Chmod(name, source.Mode)
	}
	if c.keepTime && err == nil {
		err = c.Chtime(name, source.ModTime)
	}
	return cannot("preserve attributes of", name, err)
}

func install(p *proc.Proc) error {
	opts, err := parse(p, transferSpec+"d|directory D m|mode: o|owner: g|group: p|preserve-timestamps c")
	if err != nil {
		return err
	}
	change, err := attr.ParseChange(opts.Value("m", "755"))
	if err != nil {
		return err
	}
	if err := checkOwner(opts.Value("o", ""), opts.Value("g", "")); err != nil {
		return err
	}
	t, mode := transfer{p, opts}, change.Apply(0, 0)
	if opts.Has("d") {
		return forEach(p, opts.Operands, func(dir string) error {
			if err := t.installDir(dir); err != nil {
				return err
			}
			return cannot("change permissions of", dir, p.Chmod(dir, mode))
		})
	}
	if opts.Has("D") {
		if err := t.installDir(opts.Value("t", walk.Dir(opts.Operands[len(opts.Operands)-1]))); err != nil {
			return err
		}
	}
	return t.each(isDir, func(r route) error { return t.installFile(r, mode) })
}

func (t transfer) installDir(dir string) error {
	return makeParents(t.Proc, dir, func(made string) {
		if t.opts.Has("v") {
			t.Stdout.Print("install: creating directory '", made, "'\n")
		}
	})
}

func (t transfer) installFile(r route, mode fs.FileMode) error {
	source, err := t.Stat(r.from)
	if err != nil {
		return cannot("stat", r.from, err)
	}
	if source.IsDir() {
		return fmt.Errorf("omitting directory '%s'", r.from)
	}
	if proceed, err := t.vacate(r, source); !proceed {
		return err
	}
	if err := removeIfExists(t.Proc, r.to); err != nil {
		return err
	}
	if err := copyContents(t.Proc, r, source, 0o600); err != nil {
		return err
	}
	t.report("", r)
	c := copier{transfer: t, keepMode: true, keepTime: t.opts.Has("p")}
	return c.preserve(r.to, posix.Info{Mode: mode, ModTime: source.ModTime})
}
