package files

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/units"
	"skillslate/sandbox/wasm/guest/walk"
)

// branches are what a tree is drawn with: before an entry and below it, and the same for a last entry.
type branches struct{ fork, trunk, lastFork, gap string }

type treeNode struct {
	listed
	isFolder bool // or a link to one
	children []treeNode
}

type treePrinter struct {
	*proc.Proc
	opts            proc.Options
	branches        branches
	ignored, wanted glob.Matcher
	folders, files  int
}

func tree(p *proc.Proc) error {
	opts, err := p.Parse("a d f i F L: I: P: p s h n r dirsfirst noreport prune charset:")
	if err != nil {
		return err
	}
	levels, err := strconv.Atoi(opts.Value("L", itoa(math.MaxInt)))
	if err != nil || levels < 1 {
		return errors.New("invalid level, must be greater than 0")
	}
	patterns := func(name string) glob.Matcher {
		return glob.Any(strings.Split(strings.Join(opts.Values(name), "|"), "|"))
	}
	t := &treePrinter{Proc: p, opts: opts, ignored: patterns("I"), wanted: patterns("P")}
	switch charset := strings.ToLower(opts.Value("charset", "utf-8")); {
	case opts.Has("i"):
	case charset == "utf-8" || charset == "utf8":
		t.branches = branches{"├── ", "│\u00a0\u00a0 ", "└── ", "    "}
	default:
		t.branches = branches{"|-- ", "|   ", "`-- ", "    "}
	}
	var status error
	for _, name := range operandsOrDot(opts) {
		status = cmp.Or(t.printRoot(name, levels), status)
	}
	if !opts.Has("noreport") {
		t.printReport()
	}
	return status
}

func (t *treePrinter) printRoot(name string, levels int) error {
	info, err := t.Stat(name)
	if !info.IsDir() {
		t.Stdout.Print(name, "  [error opening dir]\n")
		if err != nil {
			return proc.Exit(2)
		}
		t.files++
		return nil
	}
	if t.opts.Has("f") {
		name = cmp.Or(strings.TrimRight(name, "/"), name)
	}
	info.Name = name
	root := treeNode{listed{info, name}, true, t.read(name, levels)}
	if t.print(root, "", ""); len(root.children) == 0 {
		t.folders-- // an empty root does not count
	}
	return nil
}

func (t *treePrinter) printReport() {
	count := func(n int, one, many string) string {
		if n == 1 {
			return "1 " + one
		}
		return itoa(n) + " " + many
	}
	t.Stdout.Print("\n", count(t.folders, "directory", "directories"))
	if !t.opts.Has("d") {
		t.Stdout.Print(", ", count(t.files, "file", "files"))
	}
	t.Stdout.Byte('\n')
}

func (t *treePrinter) read(dir string, levels int) (nodes []treeNode) {
	infos, err := t.ReadDir(dir)
	warn(t.Proc, cannot("open directory", dir, err))
	if t.opts.Has("r") {
		slices.Reverse(infos)
	}
	var later []treeNode
	for _, info := range infos {
		node := treeNode{listed: listed{info, walk.Join(dir, info.Name)}}
		node.isFolder = info.IsDir() || info.IsLink() && isDir(t.Proc, node.path)
		if !t.shows(node) {
			continue
		}
		if info.IsDir() && levels > 1 {
			node.children = t.read(node.path, levels-1)
		}
		switch {
		case node.isFolder && len(node.children) == 0 && t.opts.Has("prune"):
		case !node.isFolder && t.opts.Has("dirsfirst"):
			later = append(later, node)
		default:
			nodes = append(nodes, node)
		}
	}
	return append(nodes, later...)
}

func (t *treePrinter) shows(node treeNode) bool {
	if node.Name[0] == '.' && !t.opts.Has("a") || t.ignored(node.Name) || node.isFolder && t.ignored(node.Name+"/") {
		return false
	}
	return node.isFolder || !t.opts.Has("d") && (!t.opts.Has("P") || t.wanted(node.Name))
}

func (t *treePrinter) print(node treeNode, lead, indent string) {
	if node.isFolder {
		t.folders++
	} else {
		t.files++
	}
	name, info := node.Name, node.Info
	if t.opts.Has("f") {
		name = node.path
	}
	if name += arrow(t.Proc, node.path, info, ""); info.IsLink() {
		info, _ = t.Stat(node.path) // a dangling link gets no mark
	}
	if t.opts.Has("F") && !t.opts.Has("d") {
		name += typeMark(info)
	}
	t.Stdout.Print(lead, t.details(node.Info), name, "\n")
	for i, child := range node.children {
		if i < len(node.children)-1 {
			t.print(child, indent+t.branches.fork, indent+t.branches.trunk)
		} else {
			t.print(child, indent+t.branches.lastFork, indent+t.branches.gap)
		}
	}
}

func (t *treePrinter) details(info posix.Info) string {
	var details []string
	if t.opts.Has("p") {
		details = append(details, attr.Symbolic(info.Mode))
	}
	if t.opts.Has("h") {
		details = append(details, roundedSize(info.Size))
	} else if t.opts.Has("s") {
		details = append(details, fmt.Sprintf("%11d", info.Size))
	}
	if details == nil {
		return ""
	}
	return "[" + strings.Join(details, " ") + "]  "
}

// roundedSize differs from humanSize in that it rounds to the nearest, and pads.
func roundedSize(size int64) string {
	if size < 1024 {
		return fmt.Sprintf("%4d", size)
	}
	scaled, prefixes := float64(size)/1024, units.Letters
	for ; scaled >= 1024; prefixes = prefixes[1:] {
		scaled /= 1024
	}
	if scaled < 10 {
		return fmt.Sprintf("%3.1f%c", scaled, prefixes[0])
	}
	return fmt.Sprintf("%3.0f%c", scaled, prefixes[0])
}
