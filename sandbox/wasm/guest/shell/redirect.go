package shell

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// A shell holds each of its descriptors' files once, and each file that it has saved.

// A savedFile is what a descriptor goes back to when the current statement ends.
type savedFile struct {
	fd    int
	file  *proc.File
	after func() // for a process substitution
}

// setFile points fd at a file that the caller holds, or closes it with nil, for good.
func (sh *shell) setFile(fd int, file *proc.File) {
	old := sh.proc.Files[fd]
	sh.proc.Redirect(fd, file)
	if old != nil {
		old.Close()
	}
}

// pushFile is setFile until the end of the statement.
func (sh *shell) pushFile(fd int, file *proc.File, after func()) {
	sh.saved = append(sh.saved, savedFile{fd, sh.proc.Files[fd], after})
	sh.proc.Redirect(fd, file)
}

func (sh *shell) restoreFiles(mark int) {
	for len(sh.saved) > mark {
		last := sh.saved[len(sh.saved)-1]
		sh.saved = sh.saved[:len(sh.saved)-1]
		if sh.setFile(last.fd, last.file); last.after != nil {
			last.after()
		}
	}
}

// keepFiles makes the redirections since mark last, as exec does.
func (sh *shell) keepFiles(mark int) {
	kept := slices.DeleteFunc(sh.saved[mark:], func(saved savedFile) bool {
		if saved.file != nil {
			saved.file.Close()
		}
		return saved.after == nil
	})
	sh.saved = sh.saved[:mark+len(kept)]
}

// freeDescriptor returns the first descriptor not in use, counting from fd by step.
func (sh *shell) freeDescriptor(fd, step int) int {
	for sh.proc.Files[fd] != nil {
		fd += step
	}
	return fd
}

// redirect applies redirections until the end of the statement, and reports whether all worked.
func (sh *shell) redirect(redirects []*syntax.Redirect) bool {
	for _, r := range redirects {
		err := sh.applyRedirect(r)
		if sh.jump != noJump {
			return false
		}
		if err != nil {
			sh.warnf("%v", err)
			return false
		}
	}
	return true
}

func (sh *shell) applyRedirect(r *syntax.Redirect) error {
	file, both, err := sh.openRedirect(r)
	if err != nil {
		return err
	}
	fd := 1
	if strings.HasPrefix(r.Op.String(), "<") {
		fd = 0
	}
	if r.N != nil {
		if fd, err = strconv.Atoi(r.N.Value); err != nil {
			return sh.redirectNamed(strings.Trim(r.N.Value, "{}"), file)
		}
	}
	if sh.pushFile(fd, file, nil); both {
		sh.pushFile(2, file.Hold(), nil)
	}
	return nil
}

// redirectNamed is {name}>file, where a variable has the descriptor.
func (sh *shell) redirectNamed(name string, file *proc.File) error {
	if file == nil {
		fd, err := strconv.Atoi(sh.variable(name))
		if err != nil {
			return fmt.Errorf("%s: ambiguous redirect", name)
		}
		sh.setFile(fd, nil)
		return nil
	}
	fd := sh.freeDescriptor(10, 1)
	sh.setFile(fd, file)
	return sh.assign(name, strconv.Itoa(fd))
}

// openRedirect returns a redirection's file, nil to close the descriptor, and whether it is for standard error too.
func (sh *shell) openRedirect(r *syntax.Redirect) (file *proc.File, both bool, err error) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return proc.NewFile(strings.NewReader(sh.hereDocument(r)), nil, nil), false, nil
	case syntax.WordHdoc:
		return proc.NewFile(strings.NewReader(sh.literal(r.Word)+"\n"), nil, nil), false, nil
	}
	names := sh.fields(r.Word)
	if len(names) != 1 || sh.jump != noJump {
		return nil, false, fmt.Errorf("%s: ambiguous redirect", sh.script.text(r.Word))
	}
	name := names[0]
	flags := posix.Write | posix.Create | posix.Truncate
	switch r.Op {
	case syntax.DplIn, syntax.DplOut:
		if name == "-" {
			return nil, false, nil
		}
		if fd, err := strconv.Atoi(name); err == nil && sh.proc.Files[fd] != nil {
			return sh.proc.Files[fd].Hold(), false, nil
		} else if err == nil {
			return nil, false, fmt.Errorf("%d: %w", fd, posix.ErrBadFile)
		}
		if both = true; r.Op == syntax.DplIn || r.N != nil {
			return nil, false, fmt.Errorf("%s: ambiguous redirect", name)
		}
	case syntax.RdrIn:
		flags = posix.Read
	case syntax.RdrInOut:
		flags = posix.Read | posix.Write | posix.Create
	case syntax.AppOut, syntax.AppAll:
		flags = posix.Write | posix.Create | posix.Append
	}
	if file, err = sh.open(name, flags, r.Op == syntax.RdrClob); err != nil {
		return nil, false, fmt.Errorf("%s: %w", name, err)
	}
	return file, both || r.Op == syntax.RdrAll || r.Op == syntax.AppAll, nil
}

func (sh *shell) open(name string, flags posix.Flags, clobber bool) (*proc.File, error) {
	if file := sh.descriptorAt(name); file != nil {
		return file.Hold(), nil // unlike a borrowed file, this can outlast the descriptor
	}
	if sh.has(noClobber) && flags&posix.Truncate != 0 && !clobber {
		if info, err := sh.proc.Stat(name); err == nil && info.Mode.IsRegular() {
			return nil, errors.New("cannot overwrite existing file")
		}
	}
	return sh.proc.OpenFile(name, flags, 0o666)
}

// descriptorAt returns the open file that a name such as /dev/fd/3 stands for, or nil.
func (sh *shell) descriptorAt(name string) *proc.File {
	if fd := slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, name); fd >= 0 {
		return sh.proc.Files[fd]
	}
	if number, ok := strings.CutPrefix(name, "/dev/fd/"); ok {
		if fd, err := strconv.Atoi(number); err == nil {
			return sh.proc.Files[fd]
		}
	}
	return nil
}

var hereDocumentEscapes = strings.NewReplacer(`\\`, `\`, `\$`, `$`, "\\`", "`", "\\\n", "")

func (sh *shell) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	verbatim := strings.ContainsAny(sh.script.text(r.Word), `\'"`)
	var body strings.Builder
	for i, part := range r.Hdoc.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			body.WriteString(sh.quotedText(part))
			continue
		}
		atLineStart := i == 0
		for line := range strings.Lines(lit.Value) {
			if r.Op == syntax.DashHdoc && atLineStart {
				line = strings.TrimLeft(line, "\t")
			}
			if atLineStart = true; !verbatim {
				line = hereDocumentEscapes.Replace(line)
			}
			body.WriteString(line)
		}
	}
	if !r.ClosePos.IsValid() && !strings.HasSuffix(body.String(), "\n") {
		body.WriteByte('\n')
	}
	return body.String()
}
