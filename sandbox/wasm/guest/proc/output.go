package proc

import (
	"errors"
	"fmt"
	"io"

	"skillslate/sandbox/posix"
)

const flushSize = 32 << 10

type writeFailure struct{ err error }

// An Output is a buffered writer whose failure ends the process, so that callers check nothing.
type Output struct {
	proc *Proc
	sink io.Writer
	buf  []byte
}

// NewOutput buffers writes to sink. The caller flushes it.
func (p *Proc) NewOutput(sink io.Writer) *Output { return &Output{proc: p, sink: sink} }

// Print writes strings one after another.
func (o *Output) Print(texts ...string) {
	for _, text := range texts {
		o.buf = append(o.buf, text...)
	}
	o.flushIfFull()
}

// Printf writes in the format of package fmt.
func (o *Output) Printf(format string, args ...any) {
	o.buf = fmt.Appendf(o.buf, format, args...)
	o.flushIfFull()
}

// Bytes writes b.
func (o *Output) Bytes(b []byte) {
	o.buf = append(o.buf, b...)
	o.flushIfFull()
}

// Byte writes c.
func (o *Output) Byte(c byte) {
	o.buf = append(o.buf, c)
	o.flushIfFull()
}

// Write makes an Output an [io.Writer]. It never returns an error.
func (o *Output) Write(b []byte) (int, error) {
	o.Bytes(b)
	return len(b), nil
}

func (o *Output) flushIfFull() {
	if len(o.buf) >= flushSize {
		o.Flush()
	}
}

// Flush writes out what is buffered.
func (o *Output) Flush() {
	pending := o.buf
	if len(pending) == 0 {
		return
	}
	o.buf = o.buf[:0]
	o.proc.dieIfKilled()
	o.proc.Checkpoint()
	if _, err := o.sink.Write(pending); errors.Is(err, posix.ErrBrokenPipe) {
		panic(SigPipe)
	} else if err != nil {
		panic(writeFailure{err})
	}
}
