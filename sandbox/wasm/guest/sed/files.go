package sed

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

func ioFailure(format string, args ...any) error {
	return proc.WithStatus(statusIO, fmt.Errorf(format, args...))
}

// An input reads files as one stream.
type input struct {
	p       *proc.Proc
	pending []string
	name    string
	file    *proc.File
}

// more reports whether a line is left, and opens the file that has it.
func (in *input) more() bool {
	for {
		if in.file != nil {
			if _, err := in.file.Reader().Peek(1); err == nil {
				return true
			} else if errors.Is(err, posix.ErrIsDir) {
				in.p.Warnf("read error on %s: %w", in.name, err)
			}
			in.close()
		}
		if len(in.pending) == 0 {
			return false
		}
		in.name, in.pending = in.pending[0], in.pending[1:]
		var err error
		if in.file, err = in.p.OpenInput(in.name); err != nil {
			in.p.Warnf("can't read %w", err)
		}
	}
}

func (in *input) close() {
	if in.file != nil {
		in.file.Close()
		in.file = nil
	}
}

// An output leaves a line unterminated if it came so, unless more follows.
type output struct {
	*proc.Output
	eol  byte
	owed bool
}

func (o *output) text(text []byte) {
	if o.owed {
		o.Byte(o.eol)
		o.owed = false
	}
	o.Bytes(text)
}

func (o *output) line(text []byte, terminated bool) {
	o.text(text)
	if terminated {
		o.Byte(o.eol)
	}
	o.owed = !terminated
}

// openFiles opens the files of w and R commands, each once, before any input is read.
func (e *editor) openFiles() error {
	e.stdout = &output{Output: e.p.Stdout, eol: e.eol}
	sinks, sources := map[string]*output{"/dev/stdout": e.stdout}, map[string]*proc.File{}
	for _, c := range e.commands {
		switch {
		case c.file == "", c.name == 'r':
		case c.name == 'R':
			if c.source = sources[c.file]; c.source != nil {
				continue
			}
			if file, err := e.p.Open(c.file); err == nil { // a missing file counts as empty
				c.source, sources[c.file], e.opened = file, file, append(e.opened, file)
			}
		case sinks[c.file] != nil:
			c.sink = sinks[c.file]
		default:
			file, err := e.p.Create(c.file)
			if err != nil {
				return ioFailure("couldn't open file %s: %w", c.file, err)
			}
			c.sink = &output{Output: e.p.NewOutput(file), eol: e.eol}
			sinks[c.file], e.opened = c.sink, append(e.opened, file)
		}
	}
	return nil
}

func (e *editor) closeFiles() {
	for _, file := range e.opened {
		file.Close()
	}
}

func (e *editor) editInPlace(name, backup string, followLinks bool) error {
	info, err := e.p.Stat(name)
	if err == nil && followLinks {
		name, err = e.p.Realpath(name)
	}
	if err != nil {
		e.p.Warnf("can't read %s: %w", name, err)
		return nil
	}
	if !info.Mode.IsRegular() {
		return ioFailure("couldn't edit %s: not a regular file", name)
	}
	dir, _ := path.Split(name)
	draft, file, err := e.createDraft(dir)
	if err != nil {
		return ioFailure("couldn't open temporary file %s: %w", draft, err)
	}
	defer file.Close()
	defer func() { _ = e.p.Remove(draft) }() // it is gone already if all went well
	out := &output{Output: e.p.NewOutput(file), eol: e.eol}
	ending := e.edit([]string{name}, out)
	if _, quit := errors.AsType[proc.Exit](ending); ending != nil && !quit {
		return ending
	}
	out.Flush()
	if err := e.replace(name, draft, backup, info.Mode.Perm()); err != nil {
		return ioFailure("cannot rename %s: %w", name, err)
	}
	return ending
}

func (e *editor) createDraft(dir string) (string, *proc.File, error) {
	for n := 0; ; n++ {
		name := dir + ".sed" + strconv.Itoa(n)
		file, err := e.p.OpenFile(name, posix.Write|posix.Create|posix.Exclusive, 0o600)
		if !errors.Is(err, posix.ErrExist) {
			return name, file, err
		}
	}
}

// replace moves draft to name. A backup is a suffix, or a name in which * stands for the file's.
func (e *editor) replace(name, draft, backup string, perm fs.FileMode) error {
	if err := e.p.Chmod(draft, perm); err != nil {
		return err
	}
	if !strings.Contains(backup, "*") {
		backup = "*" + backup
	}
	if backup != "*" {
		if err := e.p.Rename(name, strings.ReplaceAll(backup, "*", name)); err != nil {
			return err
		}
	}
	return e.p.Rename(draft, name)
}
