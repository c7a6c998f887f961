package wasm

import (
	"bufio"
	"context"
	"io"
)

// untilDone returns a reader that stops waiting for source when ctx ends, so that a silent one cannot hold
// a command past its deadline. It reads only when asked to.
func untilDone(ctx context.Context, source io.Reader) io.Reader {
	const size = 64 << 10
	return bufio.NewReaderSize(&impatientReader{ctx, source, make([]byte, size)}, size)
}

type impatientReader struct {
	ctx    context.Context
	source io.Reader
	buf    []byte // a read that is given up on may still fill it
}

func (r *impatientReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	var n int
	done, size := make(chan error, 1), min(len(p), len(r.buf))
	go func() {
		var err error
		n, err = r.source.Read(r.buf[:size])
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, r.buf[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
