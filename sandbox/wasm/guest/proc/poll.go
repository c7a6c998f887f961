package proc

import "context"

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
