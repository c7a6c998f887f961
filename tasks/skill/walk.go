package skill

import (
	"errors"
	"fmt"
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

// A parser makes a skill of a SKILL.md. It keeps no part of data.
type parser func(folder string, data []byte) (*Skill, error)

// A walk finds a library's skills. It reads each tree of real folders in parallel, and then gathers them and follows
// links in the order of their paths, so that of two paths to one folder the same one always wins.
type walk struct {
	parse   parser
	folders atomic.Int64
	seen    map[string]bool // real paths: libraries are often folders of links, which may loop
	skills  []*Skill
	broken  []Broken
}

// A node is a folder, or a link that may lead to one.
type node struct {
	name     string
	link     bool
	skill    *Skill
	broken   *Broken // the folder, or its SKILL.md
	children []node
}

// A dirEntry is a name in a folder, and the type bits of its mode.
type dirEntry struct {
	name string
	kind fs.FileMode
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
		root := node{name: filepath.Base(absolute)}
		w.read(&root, nil, path, depth)
		if w.seen == nil {
			w.seen = make(map[string]bool, w.folders.Load())
		}
		w.gather(root, path, resolved, depth)
	}
}

// read fills in a folder and the real folders under it.
func (w *walk) read(n *node, parent *directory, path string, depth int) {
	if w.folders.Add(1) > maxFolders {
		return
	}
	if depth > maxDepth {
		n.broken = broken(path, fmt.Errorf("nested over %d folders deep", maxDepth))
		return
	}
	dir, err := openDirectory(parent, n.name, path)
	if err != nil {
		n.broken = broken(path, err)
		return
	}
	defer dir.close()
	if main, found := mainFile(dir.entries); found {
		if n.skill, err = dir.readSkill(main, n.name, w.parse); err != nil {
			n.broken = broken(join(path, main.name), err)
		}
	}
	for _, entry := range dir.entries {
		if entry.kind&(fs.ModeDir|fs.ModeSymlink) != 0 && !slices.Contains(skippedFolders, entry.name) {
			n.children = append(n.children, node{name: entry.name, link: !entry.kind.IsDir()})
		}
	}
	readChild := func(child *node) {
		if !child.link {
			w.read(child, dir, join(path, child.name), depth+1)
		}
	}
	if depth == 0 || len(n.children) >= manyFolders {
		iter.ForEach(n.children, readChild)
		return
	}
	for i := range n.children {
		readChild(&n.children[i])
	}
}

func (w *walk) gather(n node, path, resolved string, depth int) {
	if w.seen[resolved] {
		return
	}
	w.seen[resolved] = true
	if n.skill != nil {
		w.skills = append(w.skills, n.skill)
	} else if n.broken != nil {
		w.broken = append(w.broken, *n.broken)
	}
	for _, child := range n.children {
		if inner := join(path, child.name); !child.link {
			w.gather(child, inner, join(resolved, child.name), depth+1)
		} else if info, err := os.Stat(inner); err == nil && info.IsDir() {
			w.enter(inner, depth+1)
		}
	}
}

func isMain(name string, isDir bool) bool { return !isDir && strings.EqualFold(name, FileName) }

// mainFile returns a folder's SKILL.md in whatever case it is spelled. The listing's order puts capitals first.
func mainFile(entries []dirEntry) (dirEntry, bool) {
	for _, entry := range entries {
		if isMain(entry.name, entry.kind.IsDir()) {
			return entry, true
		}
	}
	return dirEntry{}, false
}
