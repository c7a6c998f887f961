package skill

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sourcegraph/conc/iter"
)

// manyFolders is how many are worth sharing among cores.
const manyFolders = 8

var skippedFolders = []string{".git", "node_modules", "__MACOSX"}

// A parser makes a skill of a SKILL.md.
type parser func(folder string, file io.Reader) (*Skill, error)

// A walk finds a library's skills. It reads each tree of real folders in parallel, and then gathers them and follows
// links in the order of their paths, so that of two paths to one folder the same one always wins.
type walk struct {
	parse   parser
	folders atomic.Int64
	linked  atomic.Bool     // a link has been met, without which no folder can come twice
	seen    map[string]bool // real paths: libraries are often folders of links, which may loop
	skills  []*Skill
	broken  []Broken
}

// A node is a folder, or a link that may lead to one.
type node struct {
	name, path string
	link       bool
	skill      *Skill
	broken     *Broken // the folder, or its SKILL.md
	children   []*node
}

// A dirEntry is a name in a folder, and the type bits of its mode.
type dirEntry struct {
	name  string
	kind  fs.FileMode
	inode uint64 // where it is known
}

func broken(path string, err error) *Broken {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Broken{path, err}
}

// join is filepath.Join for a clean folder and a name from its listing, which need no cleaning.
func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
}

// enter adds the tree of a folder whose path may have links in it.
func (w *walk) enter(path string, depth int) {
	absolute, err := filepath.Abs(path)
	resolved := absolute
	if err == nil {
		resolved, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		w.broken = append(w.broken, *broken(path, err))
	} else if !w.seen[resolved] {
		root := node{name: filepath.Base(absolute), path: path}
		w.read(&root, nil, depth)
		if w.seen == nil && w.linked.Load() {
			w.seen = make(map[string]bool, w.folders.Load())
		}
		w.gather(&root, resolved, depth)
	}
}

// read fills in a folder and the real folders under it.
func (w *walk) read(n *node, parent *directory, depth int) {
	if n.link {
		w.linked.Store(true)
		return
	}
	if w.folders.Add(1) > maxFolders {
		return
	}
	if depth > maxDepth {
		n.broken = broken(n.path, fmt.Errorf("nested over %d folders deep", maxDepth))
		return
	}
	dir, err := openDirectory(parent, n.name, n.path)
	if err != nil {
		n.broken = broken(n.path, err)
		return
	}
	defer dir.close()
	if main, found := mainFile(dir.entries); found {
		if n.skill, err = dir.readSkill(main, n.name, w.parse); err != nil {
			n.broken = broken(join(n.path, main.name), err)
		}
	}
	inner := slices.DeleteFunc(dir.entries, func(entry dirEntry) bool {
		return entry.kind&(fs.ModeDir|fs.ModeSymlink) == 0 || slices.Contains(skippedFolders, entry.name)
	})
	n.children = make([]*node, len(inner))
	for i, entry := range inner {
		n.children[i] = &node{name: entry.name, path: join(n.path, entry.name), link: !entry.kind.IsDir()}
	}
	if depth == 0 || len(inner) >= manyFolders {
		iter.ForEach(n.children, func(child **node) { w.read(*child, dir, depth+1) })
		return
	}
	for _, child := range n.children {
		w.read(child, dir, depth+1)
	}
}

func (w *walk) gather(n *node, resolved string, depth int) {
	if w.seen[resolved] {
		return
	}
	if w.seen != nil {
		w.seen[resolved] = true
	}
	if n.skill != nil {
		w.skills = append(w.skills, n.skill)
	} else if n.broken != nil {
		w.broken = append(w.broken, *n.broken)
	}
	slices.SortFunc(n.children, func(a, b *node) int { return strings.Compare(a.name, b.name) })
	for _, child := range n.children {
		if !child.link {
			w.gather(child, join(resolved, child.name), depth+1)
		} else if info, err := os.Stat(child.path); err == nil && info.IsDir() {
			w.enter(child.path, depth+1)
		}
	}
}

func isMain(name string, isDir bool) bool { return !isDir && strings.EqualFold(name, FileName) }

// mainFile returns a folder's SKILL.md in whatever case it is spelled. Of several, capitals come first.
func mainFile(entries []dirEntry) (main dirEntry, found bool) {
	for _, entry := range entries {
		if isMain(entry.name, entry.kind.IsDir()) && (!found || entry.name < main.name) {
			main, found = entry, true
		}
	}
	return main, found
}
