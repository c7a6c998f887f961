package patch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/cformat"
)

// A job is the patching of one file.
type job struct {
	*patcher
	*filePatch
	target
	from, to string
	original []byte
	existed  bool
	reversed bool
	skipped  bool
	inexact  bool // some hunk failed, moved or needed fuzz
	rejected int
	rejects  strings.Builder
}

func (r *patcher) file(f *filePatch) (err error) {
	j := &job{patcher: r, filePatch: f}
	if r.opts.Has("R") {
		j.turnRound()
	}
	if f.dos && !r.opts.Has("binary") {
		f.stripReturns()
		r.say("(Stripping trailing CRs from patch; use --binary to disable.)\n")
	}
	if j.from, j.to = r.choose(f); j.from == "" {
		r.cannotFind(f)
		return f.malformed
	}
	j.original, err = r.p.ReadInput(j.from)
	if j.existed = err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	j.lines, j.equal = slices.Collect(strings.Lines(string(j.original))), equalExactly
	if r.opts.Has("l") {
		j.equal = equalLoosely
	}
	if j.checkExistence(); j.skipped {
		r.summarize(len(f.hunks), len(f.hunks), "ignored", "")
		return f.malformed
	}
	j.announce()
	for i := range f.hunks {
		j.hunk(i)
	}
	if f.malformed != nil {
		return f.malformed
	}
	j.copyUpTo(len(j.lines))
	if !j.skipped && !r.opts.Has("dry-run") {
		if err := j.save(); err != nil {
			return err
		}
	}
	return j.saveRejects()
}

func (j *job) turnRound() {
	j.reverse()
	j.reversed = !j.reversed
}

func (j *job) checkExistence() {
	var problem string
	switch {
	case j.old.absent && len(j.original) > 0:
		problem = "create the file %s,\nwhich already exists!"
	case j.new.absent && !j.existed:
		problem = "delete the file %s,\nwhich does not exist!"
	default:
		return
	}
	when := ""
	if j.reversed {
		when = ", when reversed,"
	}
	j.suspect("The next patch" + when + " would " + fmt.Sprintf(problem, cformat.ShellWord(j.from)))
}

// suspect decides what to do with a patch that seems to be applied already.
func (j *job) suspect(evidence string) {
	verb := "Assum"
	if j.reversed {
		verb = "Ignor"
	}
	switch {
	case j.opts.Has("N"):
		j.messages.Print(evidence, "  Skipping patch.\n")
		j.skipped = true
	case j.opts.Has("f"):
		j.say("%s  Applying it anyway.\n", evidence)
	case j.opts.Has("t"):
		j.messages.Print(evidence, "  ", verb, "ing -R.\n")
		j.turnRound()
		j.inexact = true
	default:
		j.messages.Print(evidence, "  ", verb, "e -R? [n] \nApply anyway? [n] \n")
		j.say("Skipping patch.\n")
		j.skipped = true
	}
}

func (j *job) announce() {
	verb, name, origin := "patching", j.opts.Value("o", j.to), ""
	if j.opts.Has("dry-run") {
		verb = "checking"
	}
	if name != j.from {
		origin = " (" + cmp.Or(j.moved, "read") + " from " + j.from + ")"
	}
	j.say("%s file %s%s\n", verb, cformat.ShellWord(name), origin)
}

// find tries ever more fuzz. If the first hunk fits only in reverse, it may turn the patch round or skip it.
func (j *job) find(i int) (at, fuzz int, found bool) {
	leading, trailing := j.hunks[i].context()
	for ; fuzz <= min(j.fuzz, max(leading, trailing)) && !j.skipped; fuzz++ {
		j.p.Checkpoint()
		if at, found = j.locate(j.hunks[i], fuzz); found {
			return at, fuzz, true
		}
		if i > 0 || j.opts.Has("f") {
			continue
		}
		if at, found = j.locate(j.hunks[i].reversed(), fuzz); found {
			evidence := "Reversed (or previously applied) patch detected!"
			if j.reversed {
				evidence = "Unreversed patch detected!"
			}
			j.suspect(evidence)
			return at, fuzz, !j.skipped
		}
	}
	return 0, 0, false
}

func (j *job) hunk(i int) {
	at, fuzz, found := j.find(i)
	h := j.hunks[i]
	if !found || j.old.absent && len(j.lines) > 0 {
		j.reject(i)
		return
	}
	if offset := at - h.old.start; offset != 0 || fuzz > 0 {
		j.inexact = true
		j.say("Hunk #%d succeeded at %d", i+1, at+j.growth+1)
		if fuzz > 0 {
			j.say(" with fuzz %d", fuzz)
		}
		if offset != 0 {
			j.say(" (offset %d line%s)", offset, plural(offset))
		}
		j.say(".\n")
	}
	j.apply(h, at)
}

func (j *job) reject(i int) {
	h := j.hunks[i]
	j.rejected++
	j.inexact = true
	h.format(&j.rejects, j.growth)
	if j.skipped {
		return
	}
	reason := ""
	if len(j.lines) > 0 && strings.HasSuffix(j.lines[0], "\r\n") != strings.HasSuffix(h.lines[0].text, "\r\n") {
		reason = " (different line endings)"
	}
	j.say("Hunk #%d FAILED at %d%s.\n", i+1, h.old.start+j.growth+1, reason)
}

func (j *job) save() error {
	if j.opts.Has("o") {
		return j.accumulate(j.opts.Value("o", ""), j.out)
	}
	backup := j.from + j.opts.Value("z", ".orig")
	if (j.opts.Has("b") || j.inexact && !j.opts.Has("no-backup-if-mismatch")) && !j.written[backup] {
		if err := j.accumulate(backup, j.original); err != nil {
			return err
		}
	}
	j.written[backup] = true // a later patch to this file must not back up what this one made
	if len(j.out) == 0 && j.existed && (j.new.absent || j.opts.Has("E")) {
		return j.remove(j.from)
	}
	if j.new.absent {
		j.failed = true
		j.say("Not deleting file %s as content differs from patch\n", cformat.ShellWord(j.to))
	}
	mode := j.new.mode
	if info, err := j.p.Stat(j.from); err == nil && mode == 0 {
		mode = info.Mode.Perm()
	}
	if err := j.put(j.to, j.out, posix.Truncate); err != nil {
		return err
	}
	if mode != 0 {
		if err := j.p.Chmod(j.to, mode); err != nil {
			return fmt.Errorf("can't set permissions on %s: %w", j.to, err)
		}
	}
	if j.moved == "renamed" && j.from != j.to {
		return j.remove(j.from)
	}
	return nil
}

func (j *job) saveRejects() error {
	if j.rejected == 0 {
		return nil
	}
	name, verdict := j.opts.Value("r", j.opts.Value("o", j.to)+".rej"), "FAILED"
	if j.skipped {
		verdict = "ignored"
	}
	if name == "-" || j.opts.Has("dry-run") {
		j.summarize(j.rejected, len(j.hunks), verdict, "")
		return nil
	}
	j.summarize(j.rejected, len(j.hunks), verdict, name)
	header := "--- " + cmp.Or(j.stripped(j.old), devNull) + "\n+++ " + cmp.Or(j.stripped(j.new), devNull) + "\n"
	return j.accumulate(name, []byte(header+j.rejects.String()))
}

// accumulate replaces a file the first time and adds to it after that.
func (r *patcher) accumulate(name string, data []byte) error {
	switch {
	case name == "-":
		r.p.Stdout.Bytes(data)
		return nil
	case r.written[name]:
		return r.put(name, data, posix.Append)
	}
	r.written[name] = true
	return r.put(name, data, posix.Truncate)
}

func (r *patcher) put(name string, data []byte, how posix.Flags) error {
	if err := r.p.MkdirAll(path.Dir(name)); err != nil {
		return fmt.Errorf("can't create directory %s: %w", path.Dir(name), err)
	}
	file, err := r.p.OpenFile(name, posix.Write|posix.Create|how, 0o666)
	if err == nil {
		defer file.Close()
		_, err = file.Write(data)
	}
	if err != nil {
		return fmt.Errorf("can't write file %s: %w", name, err)
	}
	return nil
}

func (r *patcher) remove(name string) error {
	if err := r.p.Remove(name); err != nil {
		return fmt.Errorf("can't remove file %s: %w", name, err)
	}
	r.prune(path.Dir(name))
	return nil
}

// prune removes a folder if it is empty, and so on upwards.
func (r *patcher) prune(dir string) {
	if info, _ := r.p.Lstat(dir); dir != "." && info.IsDir() && r.p.Remove(dir) == nil {
		r.prune(path.Dir(dir))
	}
}
