package awk

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// A separator is what RS means: a pattern, or failing that a character.
type separator struct {
	char       byte
	pattern    *pattern
	paragraphs bool
}

func (m *machine) chooseRecords() {
	switch rs := m.toString(m.global("RS").value); len(rs) {
	case 0:
		m.records = separator{pattern: m.pattern("\n\n+|\n$"), paragraphs: true}
	case 1:
		m.records = separator{char: rs[0]}
	default:
		m.records = separator{pattern: m.pattern(rs)}
	}
}

// A reader cuts a file into records. For a pattern it reads to the end, since more input may lengthen a match.
type reader struct {
	file *proc.File

	cutBy   *pattern // what the fields below are for, if anything
	text    string
	pending []span
}

// read returns the next record, and sets RT.
func (m *machine) read(r *reader) (record string, ok bool) {
	if r.cutBy != m.records.pattern {
		m.recut(r)
	}
	var terminator string
	if r.cutBy != nil {
		record, terminator, ok = r.nextPending()
	} else {
		record, terminator, ok = r.nextLine(m.records.char)
	}
	if ok && m.rt.s != terminator {
		m.rt.value = stringValue(terminator)
	}
	return record, ok
}

func (r *reader) nextLine(char byte) (record, terminator string, ok bool) {
	line, terminated, ok := r.file.ReadLine(char)
	if terminated {
		terminator = string([]byte{char})
	}
	return string(line), terminator, ok
}

func (r *reader) nextPending() (record, terminator string, ok bool) {
	if len(r.pending) == 0 || r.pending[0].start == len(r.text) {
		return "", "", false
	}
	next := r.pending[0]
	if r.pending = r.pending[1:]; len(r.pending) > 0 {
		terminator = r.text[next.end:r.pending[0].start]
	}
	return next.of(r.text), terminator, true
}

// recut prepares what is left of the input for a new RS.
func (m *machine) recut(r *reader) {
	if len(r.pending) > 0 {
		r.file = proc.NewFile(strings.NewReader(r.text[r.pending[0].start:]), nil, r.file.Close)
	}
	r.cutBy, r.text, r.pending = m.records.pattern, "", nil
	if r.cutBy == nil {
		return
	}
	var rest strings.Builder
	if _, err := io.Copy(&rest, r.file); err != nil {
		m.failf("error reading input file: %v", err)
	}
	if r.text = rest.String(); m.records.paragraphs {
		r.text = strings.TrimLeft(r.text, "\n")
	}
	r.pending = m.splitAtPattern(r.cutBy).into(nil, r.text)
}

func (m *machine) openInput(name string) (*proc.File, error) {
	if name == "-" {
		return m.proc.OpenInput(name)
	}
	if info, err := m.proc.Stat(name); err == nil && info.IsDir() {
		return nil, posix.ErrIsDir
	}
	return m.proc.Open(name)
}

// mainInput is the progress through the operands.
type mainInput struct {
	reader             *reader // nil between files
	index              int     // in ARGV
	sawFile            bool
	skip               bool // nextfile was called
	beginFile, endFile action

	inPlace  bool
	editName string // the file that edited will replace
	edited   bytes.Buffer
}

// nextRecord reads from the main input, and counts the record.
func (m *machine) nextRecord() (string, bool) {
	in := &m.input
	for in.reader != nil || m.nextFile() {
		if !in.skip {
			if text, ok := m.read(in.reader); ok {
				m.nr.increment()
				m.fnr.increment()
				return text, true
			}
		}
		if err := in.reader.file.Err(); err != nil {
			m.failf("error reading input file `%s': %v", m.global("FILENAME").s, err)
		}
		m.closeInput()
		m.runFileAction(in.endFile)
		m.finishEdit()
	}
	return "", false
}

func (c *cell) increment() { c.value = numberValue(c.number() + 1) }

func (m *machine) closeInput() {
	if m.input.reader != nil {
		m.input.reader.file.Close()
		m.input.reader = nil
	}
}

// runFileAction runs BEGINFILE or ENDFILE, in the middle of a read.
func (m *machine) runFileAction(run action) {
	m.descend() // it may read in turn
	if m.guard(run) == flowExit {
		panic(flowExit)
	}
	m.depth--
}

// nextFile carries out operands up to a file that it can open.
func (m *machine) nextFile() bool {
	in := &m.input
	for in.index+1 < toInt(m.global("ARGC").number()) {
		m.proc.Checkpoint()
		in.index++
		m.global("ARGIND").value = intValue(in.index)
		if arg := m.argv.find(intKey(in.index)); arg != nil {
			if name := m.toString(arg.value); name != "" && !m.assignArgument(name) && m.startFile(name) {
				return true
			}
		}
	}
	return !in.sawFile && m.startFile("-")
}

func (m *machine) startFile(name string) bool {
	in := &m.input
	in.sawFile, in.skip, m.line = true, false, 0
	m.global("FILENAME").value, m.fnr.value = stringValue(name), intValue(0)
	file, err := m.openInput(name)
	m.setErrno(err)
	if err == nil {
		in.reader = &reader{file: file}
		m.startEdit(name)
	}
	m.runFileAction(in.beginFile)
	switch {
	case in.skip:
		m.closeInput()
		m.finishEdit()
	case errors.Is(err, posix.ErrIsDir):
		m.warnf("command line argument `%s' is a directory: skipped", name)
	case err != nil:
		m.failf("cannot open file `%s' for reading: %v", name, err)
	}
	return in.reader != nil
}

func (m *machine) setErrno(err error) {
	m.global("ERRNO").value = stringValue("")
	if err != nil {
		m.global("ERRNO").s = err.Error()
	}
}

// startEdit diverts standard output if -i inplace was given.
func (m *machine) startEdit(name string) {
	if in := &m.input; in.inPlace && name != "-" {
		in.editName, m.stdout = name, m.proc.NewOutput(&in.edited)
	}
}

func (m *machine) finishEdit() {
	in := &m.input
	if in.editName == "" {
		return
	}
	m.stdout.Flush()
	if err := m.proc.WriteFile(in.editName, in.edited.Bytes()); err != nil {
		m.failf("cannot edit `%s' in place: %v", in.editName, err)
	}
	in.edited.Reset()
	in.editName, m.stdout = "", m.proc.Stdout
}
