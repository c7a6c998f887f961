package proc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync/atomic"

	"skillslate/sandbox/posix"
)

// A File is an open file, pipe or device. Processes that share one share its read buffer too,
// so each goes on where the last one stopped.
type File struct {
	source io.Reader
	sink   io.Writer
	close  func()
	reader *bufio.Reader
	long   []byte // holds a line that outgrew the reader's buffer
	err    error
	holds  atomic.Int32 // calls of Hold that no Close has matched
}

// NewFile wraps a reader, a writer or both. Any argument may be nil.
func NewFile(source io.Reader, sink io.Writer, onClose func()) *File {
	return &File{source: source, sink: sink, close: onClose}
}

// File returns the file with that descriptor. One that is not open fails each read and write.
func (p *Proc) File(fd int) *File {
	file := p.Files[fd]
	if file == nil {
		return &File{}
	}
	if e, ok := file.source.(endless); ok && e.reader != p { // it has no position to share
		return p.openEndless(e.source)
	}
	return file
}

// Stdin returns descriptor 0.
func (p *Proc) Stdin() *File { return p.File(0) }

// Borrow returns the same file for a user whose Close must leave it open.
func (f *File) Borrow() *File {
	borrowed := &File{source: f.source, sink: f.sink}
	if f.source != nil {
		borrowed.reader = f.Reader()
	}
	return borrowed
}

type unreadable struct{}

func (unreadable) Read([]byte) (int, error) { return 0, posix.ErrBadFile }

// Reader returns the file's one buffered reader.
func (f *File) Reader() *bufio.Reader {
	if f.source == nil {
		return bufio.NewReader(unreadable{})
	}
	if f.reader == nil {
		f.reader = bufio.NewReader(f.source)
	}
	return f.reader
}

func (f *File) Read(b []byte) (int, error) { return f.Reader().Read(b) }

// Write is not buffered.
func (f *File) Write(b []byte) (int, error) {
	if f.sink == nil {
		return 0, posix.ErrBadFile
	}
	return f.sink.Write(b)
}

// Hold makes the file stay open through one more Close, as dup(2) does, and returns it.
func (f *File) Hold() *File {
	f.holds.Add(1)
	return f
}

// Close closes the file. Writes are not buffered, so nothing can fail.
func (f *File) Close() {
	if f.holds.Add(-1) < 0 && f.close != nil {
		f.close()
		f.close = nil
	}
}

// ReadLine returns the next line without its delimiter, valid until the next read, and whether
// it had one. At the end, or after a failure that Err returns, ok is false.
func (f *File) ReadLine(delim byte) (line []byte, terminated, ok bool) {
	line, err := f.Reader().ReadSlice(delim)
	if errors.Is(err, bufio.ErrBufferFull) {
		f.long = append(f.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = f.reader.ReadSlice(delim)
			f.long = append(f.long, line...)
		}
		line = f.long
	}
	if err == nil {
		return line[:len(line)-1], true, true
	}
	if err != io.EOF {
		f.err = err
	}
	return line, false, len(line) > 0
}

// Lines yields what ReadLine returns.
func (f *File) Lines(delim byte) iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		for {
			line, terminated, ok := f.ReadLine(delim)
			if !ok || !yield(line, terminated) {
				return
			}
		}
	}
}

// Chunks yields the rest of the file in the pieces in which it arrives, each valid until the next read.
// A failure ends them, and Err returns it.
func (f *File) Chunks() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for reader := f.Reader(); ; {
			if _, err := reader.Peek(1); err != nil {
				if err != io.EOF {
					f.err = err
				}
				return
			}
			chunk, _ := reader.Peek(reader.Buffered()) // what is buffered is there
			_, _ = reader.Discard(len(chunk))
			if !yield(chunk) {
				return
			}
		}
	}
}

// Err returns the failure that ended ReadLine or Chunks, if any.
func (f *File) Err() error { return f.err }

// OpenInput opens a file operand, where "-" is standard input. Its error starts with the name.
func (p *Proc) OpenInput(name string) (*File, error) {
	if name == "-" {
		return p.Stdin().Borrow(), nil
	}
	file, err := p.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

// Inputs opens each operand in turn, or standard input if there is none, and warns of those that fail.
func (p *Proc) Inputs(names []string) iter.Seq2[string, *File] {
	if len(names) == 0 {
		names = []string{"-"}
	}
	return func(yield func(string, *File) bool) {
		use := func(name string, file *File) bool {
			defer file.Close()
			more := yield(name, file)
			if file.err != nil {
				p.Warnf("%s: %w", name, file.err)
			}
			return more
		}
		for _, name := range names {
			if file, err := p.OpenInput(name); err != nil {
				p.Warn(err)
			} else if !use(name, file) {
				return
			}
		}
	}
}

// ReadInput returns all of a file operand. Its error starts with the name.
func (p *Proc) ReadInput(name string) ([]byte, error) {
	file, err := p.OpenInput(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}
