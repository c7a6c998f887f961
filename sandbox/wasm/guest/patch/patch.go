// Package patch is GNU patch, for unified and normal diffs. Having no terminal, it takes the default answer to each question.
package patch

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"skillslate/sandbox/wasm/guest/cformat"
	"skillslate/sandbox/wasm/guest/proc"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{
	"patch": func(p *proc.Proc) error { return proc.WithStatus(2, patch(p)) },
}

const spec = "p|strip: i|input: R|reverse N|forward s|silent|quiet b|backup z|suffix: d|directory: o|output: " +
	"f|force t|batch F|fuzz: l|ignore-whitespace r|reject-file: E|remove-empty-files u|unified n|normal " +
	"binary dry-run no-backup-if-mismatch backup-if-mismatch"

// A patcher is one run of the program.
type patcher struct {
	p        *proc.Proc
	opts     proc.Options
	strip    int // leading folders to drop from names; -1 for all
	fuzz     int
	messages *proc.Output
	written  map[string]bool // the backups, rejects and outputs made so far
	failed   bool
}

func patch(p *proc.Proc) error {
	opts, err := p.Parse(spec)
	if err != nil {
		return err
	}
	r := &patcher{p: p, opts: opts, messages: p.Stdout, written: map[string]bool{}}
	if err := r.configure(); err != nil {
		return fmt.Errorf("**** %w", err)
	}
	defer r.messages.Flush()
	if err := r.run(); err != nil {
		return fmt.Errorf("**** %w", err)
	}
	if r.failed {
		return proc.Exit(1)
	}
	return nil
}

func (r *patcher) configure() (err error) {
	if len(r.opts.Operands) > 2 {
		return errors.New(r.opts.Operands[2] + ": extra operand")
	}
	if r.strip, err = r.opts.Int("p", -1, 0, math.MaxInt32); err != nil {
		return err
	}
	if r.fuzz, err = r.opts.Int("F", 2, 0, math.MaxInt32); err != nil {
		return err
	}
	for _, dir := range r.opts.Values("d") {
		if _, err := r.p.Stat(dir + "/."); err != nil {
			return fmt.Errorf("can't change to directory %s: %w", dir, err)
		}
		r.p.Dir = r.p.Abs(dir)
	}
	if r.opts.Value("o", "") == "-" {
		r.messages = r.p.NewOutput(r.p.File(2))
	}
	return nil
}

func (r *patcher) run() error {
	source := r.opts.Value("i", "-")
	if len(r.opts.Operands) == 2 {
		source = r.opts.Operands[1]
	}
	text, err := r.p.ReadInput(source)
	if err != nil {
		return fmt.Errorf("can't open patch file %w", err)
	}
	patches, err := parse(string(text))
	if err != nil {
		return err
	}
	if len(text) == 0 && r.opts.Has("o") && len(r.opts.Operands) > 0 {
		patches = []*filePatch{{}} // the output is a plain copy
	}
	for _, f := range patches {
		if err := r.file(f); err != nil {
			return err
		}
	}
	return nil
}

// say prints what -s silences.
func (r *patcher) say(format string, args ...any) {
	if !r.opts.Has("s") {
		r.messages.Printf(format, args...)
	}
}

// stripped returns a version's name as -p leaves it, or "" if none is left.
func (r *patcher) stripped(v version) string {
	name := v.name
	if name == devNull || name == "" {
		return ""
	}
	if r.strip < 0 {
		return path.Base(name)
	}
	for n := r.strip; n > 0 && name != ""; n-- {
		_, name, _ = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
	}
	return name
}

// confine drops names that lead out of the working folder.
func (r *patcher) confine(names ...*string) {
	warned := ""
	for _, name := range names {
		if !path.IsAbs(*name) && !slices.Contains(strings.Split(*name, "/"), "..") {
			continue
		}
		if *name != warned {
			r.messages.Printf("Ignoring potentially dangerous file name %s\n", cformat.ShellWord(*name))
		}
		warned, *name = *name, ""
	}
}

func (r *patcher) exists(name string) bool {
	_, err := r.p.Stat(name)
	return err == nil
}

// choose returns the file to read and the one to write, or "" if the patch names none that will do.
func (r *patcher) choose(f *filePatch) (from, to string) {
	if len(r.opts.Operands) > 0 {
		return r.opts.Operands[0], r.opts.Operands[0]
	}
	from, to = r.stripped(f.old), r.stripped(f.new)
	r.confine(&from, &to)
	if f.moved != "" && to != "" && r.exists(from) {
		return from, to
	}
	names := slices.DeleteFunc([]string{from, to}, func(name string) bool { return name == "" })
	if slices.ContainsFunc(names, r.exists) {
		names = slices.DeleteFunc(names, func(name string) bool { return !r.exists(name) })
	} else if len(names) == 0 || !f.creates() && !f.new.absent {
		return "", ""
	}
	best := slices.MinFunc(names, func(a, b string) int { return slices.Compare(nameRank(a), nameRank(b)) })
	return best, best
}

func nameRank(name string) []int { return []int{strings.Count(name, "/"), len(name)} }

// creates reports whether the patch can apply to a file that does not exist.
func (f *filePatch) creates() bool {
	return f.old.absent || len(f.hunks) > 0 && f.hunks[0].old == side{}
}

func (r *patcher) cannotFind(f *filePatch) {
	hint := "Perhaps you used the wrong -p or --strip option?"
	if r.strip < 0 {
		hint = "Perhaps you should have used the -p or --strip option?"
	}
	r.say("can't find file to patch at input line %d\n%s\n", f.position, hint)
	if len(f.preamble) > 0 {
		const rule = "--------------------------\n"
		r.messages.Print("The text leading up to this was:\n", rule, "|", strings.Join(f.preamble, "|"), rule)
	}
	if r.opts.Has("f", "t") {
		r.messages.Print("No file to patch.  Skipping patch.\n")
	} else {
		r.messages.Print("File to patch: \nSkip this patch? [y] \n")
		r.say("Skipping patch.\n")
	}
	r.summarize(len(f.hunks), len(f.hunks), "ignored", "")
}

func (r *patcher) summarize(rejected, total int, verdict, rejectFile string) {
	r.failed = true
	if total == 0 {
		return
	}
	r.messages.Printf("%d out of %d hunk%s %s", rejected, total, plural(total), verdict)
	if rejectFile != "" {
		r.messages.Print(" -- saving rejects to file ", cformat.ShellWord(rejectFile))
	}
	r.messages.Byte('\n')
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}
