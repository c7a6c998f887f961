package proc

import (
	"crypto/rand"
	"io"
	"strconv"
	"strings"

	"skillslate/sandbox/posix"
)

type zeros struct{}

func (zeros) Read(b []byte) (int, error) {
	clear(b)
	return len(b), nil
}

// An endless device never blocks, so a process that only reads it would neither yield nor see a signal.
type endless struct {
	source io.Reader
	reader *Proc
}

func (e endless) Read(b []byte) (int, error) {
	e.reader.Checkpoint()
	return e.source.Read(b)
}

func (p *Proc) openEndless(source io.Reader) *File {
	return NewFile(endless{source, p}, io.Discard, nil)
}

// Null returns /dev/null.
func Null() *File { return NewFile(strings.NewReader(""), io.Discard, nil) }

// device opens name if it is a device, which lives in the guest since it can mean a descriptor of p.
func (p *Proc) device(name string) *File {
	name, ok := strings.CutPrefix(p.Abs(name), "/dev/")
	if !ok {
		return nil
	}
	switch name {
	case "null":
		return Null()
	case "zero":
		return p.openEndless(zeros{})
	case "random", "urandom":
		return p.openEndless(rand.Reader) // the host's source is seeded
	case "stdin":
		name = "fd/0"
	case "stdout":
		name = "fd/1"
	case "stderr":
		name = "fd/2"
	}
	number, ok := strings.CutPrefix(name, "fd/")
	if fd, err := strconv.Atoi(number); ok && err == nil && p.Files[fd] != nil {
		return p.File(fd).Borrow()
	}
	return nil
}

type folder struct{}

func (folder) Read([]byte) (int, error) { return 0, posix.ErrIsDir }

// NewFolder returns what opening a folder gives on Linux: a file whose every read fails.
func NewFolder() *File { return NewFile(folder{}, nil, nil) }
