// Package walk visits trees of files in byte order, and spells their paths as the user did.
package walk

import (
	"errors"
	"fmt"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// Links says which symbolic links a walk follows.
type Links int

// The choices that tools call -P, -H and -L.
const (
	FollowNone Links = iota
	FollowRoot
	FollowAll
)

// LinksOption returns what the last of the options -P, -H and -L asks for.
func LinksOption(opts proc.Options, fallback Links) Links {
	switch opts.Last("P", "H", "L") {
	case "P":
		return FollowNone
	case "H":
		return FollowRoot
	case "L":
		return FollowAll
	}
	return fallback
}

// An Entry is a file that a walk has reached.
type Entry struct {
	posix.Info
	Path   string
	Depth  int
	Parent *Entry // nil for the root
}

// A Walker is one way to walk.
type Walker struct {
	Links Links
	// Enter is called for every file, and reports whether to go on to its contents and to Leave.
	Enter func(*Entry) bool
	// Leave, if set, is called for every file after its contents.
	Leave func(*Entry)
}

// Walk visits root and all below it. It returns the bare failure to reach root, and warns of any other.
func (w Walker) Walk(p *proc.Proc, root string) error {
	info, err := p.Lstat(root)
	if err == nil {
		info.Name = Base(root)
		w.visit(p, &Entry{Info: info, Path: root})
	}
	return err
}

func (w Walker) visit(p *proc.Proc, e *Entry) {
	p.Checkpoint()
	if e.IsLink() && (w.Links == FollowAll || w.Links == FollowRoot && e.Depth == 0) {
		if err := e.follow(p); err != nil {
			p.Warn(err)
			return
		}
	}
	for up := e.Parent; up != nil && e.IsDir(); up = up.Parent {
		if up.Inode == e.Inode {
			p.Warnf("File system loop detected; '%s' is part of the same file system loop as '%s'.", e.Path, up.Path)
			return
		}
	}
	if !w.Enter(e) {
		return
	}
	if e.IsDir() {
		children, err := p.ReadDir(e.Path)
		if err != nil {
			p.Warnf("'%s': %w", e.Path, err)
		}
		for _, child := range children {
			w.visit(p, &Entry{Info: child, Path: Join(e.Path, child.Name), Depth: e.Depth + 1, Parent: e})
		}
	}
	if w.Leave != nil {
		w.Leave(e)
	}
}

// follow makes e describe its link's target. A dangling link stays a link.
func (e *Entry) follow(p *proc.Proc) error {
	target, err := p.Stat(e.Path)
	if err == nil {
		target.Name = e.Name
		e.Info = target
	} else if !errors.Is(err, posix.ErrNotExist) {
		return fmt.Errorf("'%s': %w", e.Path, err)
	}
	return nil
}

// Below returns the entry's path from the root of its walk, which is "" for the root itself.
func (e *Entry) Below() string {
	if e.Depth == 0 {
		return ""
	}
	return Join(e.Parent.Below(), e.Name)
}
