package proc

import (
	"io"
	"iter"
)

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
