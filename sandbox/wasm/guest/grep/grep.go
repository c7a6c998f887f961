// Package grep is GNU grep.
package grep

import (
	"errors"
	"slices"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{"grep": with(), "egrep": with("-E"), "fgrep": with("-F"), "zgrep": with()}

func with(presets ...string) proc.Program {
	return func(p *proc.Proc) error {
		p.Args = slices.Concat(p.Args[:1], presets, p.Args[1:])
		return proc.WithStatus(2, run(p))
	}
}

// A grep is one run of the program.
type grep struct {
	settings
	p      *proc.Proc
	naming string      // the later of -H and -h
	output *posix.Info // of standard output, if that is a file
	buf    []byte

	unpacks         bool // files may be in gzip's format
	matched, failed bool
	printed         bool // some group of lines has been
}

func run(p *proc.Proc) error {
	opts, err := p.Parse(spec)
	if err != nil {
		return err
	}
	g := &grep{p: p, naming: opts.Last("H", "h")}
	if g.settings, err = newSettings(opts); err != nil {
		return err
	}
	if g.unpacks = p.Name() == "zgrep"; g.unpacks && g.directories == "recurse" {
		return errors.New("-r: option not supported")
	}
	if err := g.compile(&opts); err != nil {
		return err
	}
	if info, err := p.File(1).Stat(); err == nil && g.report == reportLines && g.limit > 1 {
		g.output = &info
	}
	g.operands(opts.Operands)
	switch {
	case g.failed && !g.done():
		return proc.Exit(2)
	case !g.matched:
		return proc.Exit(1)
	}
	return proc.Exit(0)
}

func (g *grep) compile(opts *proc.Options) error {
	patterns, err := takePatterns(g.p, opts)
	if err != nil {
		return err
	}
	flags, err := patternFlags(*opts)
	if err != nil {
		return err
	}
	matchesAll := len(patterns) == 1 && patterns[0] == "" && flags&(regex.WholeWord|regex.WholeText) == 0
	if (g.limit == 0 || len(patterns) == 0 && !g.invert || matchesAll && g.invert) && g.report != reportIfUnmatched {
		return proc.Exit(1) // nothing can match, so GNU grep reads no file
	}
	flags |= regex.Locale(g.p.Getenv) | regex.NoGroups
	g.singleBytes = flags&regex.Bytes != 0
	g.re, err = regex.CompileAny(patterns, flags)
	return err
}

func (g *grep) done() bool { return g.matched && g.report == reportNothing }

func (g *grep) fail(name string, err error) {
	g.failed = true
	if !g.silent {
		g.p.Warnf("%s: %w", name, err)
	}
}

func (g *grep) operands(names []string) {
	switch {
	case len(names) > 0:
	case g.directories == "recurse":
		g.walk(".", "", nil)
	default:
		names = []string{"-"}
	}
	for _, name := range names {
		if !g.done() {
			g.operand(name, len(names) > 1)
		}
	}
}

func (g *grep) operand(name string, several bool) {
	if name == "-" {
		g.search(g.p.Stdin(), g.label, several)
		return
	}
	switch info, err := g.p.Stat(name); {
	case err != nil:
		g.fail(name, err)
	case !info.IsDir():
		if g.includes(name) {
			g.file(name, info, several)
		}
	case g.directories == "read":
		g.search(proc.NewFolder(), name, several) // so that -c and -L still report it
	case g.directories == "recurse" && !matchesTail(g.excludeDir, name):
		g.walk(name, strings.TrimRight(name, "/")+"/", []uint64{info.Inode})
	}
}

func (g *grep) walk(dir, prefix string, ancestors []uint64) {
	entries, err := g.p.ReadDir(dir)
	if err != nil {
		g.fail(dir, err)
	}
	for _, info := range entries {
		base, name := info.Name, prefix+info.Name
		if info.IsLink() && g.followLinks {
			if info, err = g.p.Stat(name); err != nil {
				g.fail(name, err)
				continue
			}
		}
		switch {
		case g.done(), info.IsLink():
		case !info.IsDir():
			if g.includes(base) {
				g.file(name, info, true)
			}
		case slices.Contains(ancestors, info.Inode):
			g.p.Warnf("%s: warning: recursive directory loop", name)
		case !g.excludeDir(base):
			g.walk(name, name+"/", append(ancestors, info.Inode))
		}
	}
}

// includes follows the last rule that matches, or else the opposite of the first.
func (g *grep) includes(name string) bool {
	for _, rule := range slices.Backward(g.files) {
		if matchesTail(rule.matches, name) {
			return rule.include
		}
	}
	return len(g.files) == 0 || !g.files[0].include
}

// matchesTail tries name and each part of it that follows a slash.
func matchesTail(matches func(string) bool, name string) bool {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if matches(name) {
			return true
		}
	}
	return false
}

func (g *grep) file(name string, info posix.Info, several bool) {
	if g.output != nil && info.Mode.IsRegular() && info.Inode == g.output.Inode {
		g.fail(name, errors.New("input file is also the output"))
		return
	}
	file, err := g.p.Open(name)
	if err != nil {
		g.fail(name, err)
		return
	}
	defer file.Close()
	g.search(file, name, several)
}
