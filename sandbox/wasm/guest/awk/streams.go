package awk

import (
	"errors"
	"io"
	"maps"
	"slices"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// A streamID is a file or a command that the program reads or writes.
type streamID struct {
	name          string
	piped, output bool
}

type stream struct {
	id     streamID
	serial int
	reader *reader      // if it is input
	output *proc.Output // if it is output
	sink   *proc.File
	done   chan int // gives a command's status
}

func (m *machine) addStream(s *stream) *stream {
	m.opened++
	s.serial, m.streams[s.id] = m.opened, s
	return s
}

// allStreams lists the open streams, newest first, which is the order in which gawk closes them.
func (m *machine) allStreams() []*stream {
	return slices.SortedFunc(maps.Values(m.streams), func(a, b *stream) int { return b.serial - a.serial })
}

// shell prepares a command, which will see all output so far and the current ENVIRON.
func (m *machine) shell(command string) *proc.Proc {
	m.flushAll()
	child := m.proc.Child("/bin/sh", "-c", command)
	child.Env = nil
	for _, e := range m.globalArray("ENVIRON").elements() {
		child.Env = append(child.Env, e.key.String()+"="+m.toString(e.value))
	}
	return child
}

func execute(child *proc.Proc) int {
	status, err := child.Exec()
	if err != nil {
		child.Warn(err)
	}
	return status
}

// spawn starts a command with one end of a pipe as its descriptor fd.
func (m *machine) spawn(command string, fd int, end *proc.File) chan int {
	child, done := m.shell(command), make(chan int, 1)
	child.Redirect(fd, end)
	go func() {
		status := execute(child)
		end.Close()
		done <- status
	}()
	return done
}

// inputStream returns the reader of a file or command, or nil if it cannot be opened.
func (m *machine) inputStream(id streamID) *reader {
	if s := m.streams[id]; s != nil {
		return s.reader
	}
	if id.piped {
		r, w := proc.NewPipe()
		return m.addStream(&stream{id: id, reader: &reader{file: r}, done: m.spawn(id.name, 1, w)}).reader
	}
	file, err := m.openInput(id.name)
	if err != nil {
		m.setErrno(err)
		return nil
	}
	return m.addStream(&stream{id: id, reader: &reader{file: file}}).reader
}

// A commandInput drops what a command no longer reads, so that `print | "head"` does not end awk.
type commandInput struct{ pipe io.Writer }

func (c commandInput) Write(b []byte) (int, error) {
	n, err := c.pipe.Write(b)
	if errors.Is(err, posix.ErrBrokenPipe) {
		return len(b), nil
	}
	return n, err
}

// write sends data where a print statement's redirection says.
func (m *machine) write(redirect, name string, data []byte) {
	switch name {
	case "":
		m.failf("expression for `%s' redirection has null string value", redirect)
	case "/dev/stdout", "-":
		m.proc.Stdout.Bytes(data)
	case "/dev/stderr":
		m.proc.Eprintf("%s", data)
	default:
		id := streamID{name: name, piped: redirect == "|", output: true}
		s := m.streams[id]
		if s == nil {
			s = m.addStream(m.openOutput(id, redirect))
		}
		s.output.Bytes(data)
	}
}

func (m *machine) openOutput(id streamID, redirect string) *stream {
	if id.piped {
		r, w := proc.NewPipe()
		return &stream{id: id, sink: w, output: m.proc.NewOutput(commandInput{w}), done: m.spawn(id.name, 0, r)}
	}
	mode := posix.Truncate
	if redirect == ">>" {
		mode = posix.Append
	}
	file, err := m.proc.OpenFile(id.name, posix.Write|posix.Create|mode, 0o666)
	if err != nil {
		m.failf("cannot redirect to `%s': %v", id.name, err)
	}
	return &stream{id: id, sink: file, output: m.proc.NewOutput(file)}
}

func (m *machine) flushAll() {
	m.proc.Stdout.Flush()
	for _, s := range m.allStreams() {
		if s.output != nil {
			s.output.Flush()
		}
	}
}

func isStandardOutput(name string) bool { return name == "/dev/stdout" || name == "/dev/stderr" }

// flush is fflush: it returns -1 if name is not open for output.
func (m *machine) flush(name string) int {
	if name == "" || isStandardOutput(name) {
		m.flushAll()
		return 0
	}
	for _, piped := range []bool{false, true} {
		if s := m.streams[streamID{name, piped, true}]; s != nil {
			s.output.Flush()
			return 0
		}
	}
	return -1
}

// closeNamed is close: it returns a command's status, or -1 if name is not open.
func (m *machine) closeNamed(name string) int {
	if isStandardOutput(name) {
		return m.flush(name)
	}
	for _, id := range [...]streamID{{name, false, true}, {name, true, true}, {name, false, false}, {name, true, false}} {
		if s := m.streams[id]; s != nil {
			if id.piped {
				m.proc.Stdout.Flush()
			}
			return m.closeStream(s)
		}
	}
	return -1
}

func (m *machine) closeStream(s *stream) (status int) {
	delete(m.streams, s.id)
	// Deferred, so that a failed write does not leave a command waiting for the rest of its input.
	defer func() {
		if s.reader != nil {
			s.reader.file.Close()
		} else {
			s.sink.Close()
		}
		if s.done != nil {
			status = <-s.done
		}
	}()
	if s.output != nil {
		s.output.Flush()
	}
	return 0
}

func (m *machine) closeAll() {
	m.closeInput()
	for _, s := range slices.Backward(m.allStreams()) {
		defer m.closeStream(s) // deferred, so that each is closed even if another's write fails
	}
}
