package proc

import (
	"bytes"
	"context"
	"io"
	"sync"

	"skillslate/sandbox/posix"
)

// pipeCapacity is Linux's. Scripts depend on a pipe holding something: with [io.Pipe],
// `echo x | true` would die of SIGPIPE.
const pipeCapacity = 64 << 10

type pipe struct {
	mu                     sync.Mutex
	changed                sync.Cond
	buf                    bytes.Buffer
	readerGone, writerGone bool
}

// NewPipe returns the two ends of a pipe.
func NewPipe() (r, w *File) {
	p := &pipe{}
	p.changed.L = &p.mu
	return NewFile(p, nil, p.closer(&p.readerGone)), NewFile(nil, p, p.closer(&p.writerGone))
}

func (p *pipe) closer(gone *bool) func() {
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		*gone = true
		p.changed.Broadcast()
	}
}

func (p *pipe) Read(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.buf.Len() == 0 {
		if p.writerGone || p.readerGone {
			return 0, io.EOF
		}
		p.changed.Wait()
	}
	p.changed.Broadcast()
	return p.buf.Read(b)
}

func (p *pipe) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.buf.Len() >= pipeCapacity && !p.readerGone {
		p.changed.Wait()
	}
	if p.readerGone {
		return 0, posix.ErrBrokenPipe
	}
	p.changed.Broadcast()
	return p.buf.Write(b)
}

// IsPipe reports whether f is an end of a pipe.
func (f *File) IsPipe() bool {
	_, reads := f.source.(*pipe)
	_, writes := f.sink.(*pipe)
	return reads || writes
}

// Poll waits until a read of f would not block, and reports false if ctx ends first.
func (f *File) Poll(ctx context.Context) bool {
	p, ok := f.source.(*pipe)
	if !ok || f.Reader().Buffered() > 0 {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	defer context.AfterFunc(ctx, p.closer(new(bool)))() // only wakes the loop
	for p.buf.Len() == 0 && !p.writerGone && !p.readerGone {
		if ctx.Err() != nil {
			return false
		}
		p.changed.Wait()
	}
	return true
}
