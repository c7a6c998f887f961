// Package textfile reads the files of a model that are not its weights.
package textfile

import (
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the limit of such a file.
const MaxBytes = 256 << 20

// Read returns a file's text without any byte-order mark.
func Read(dir fs.FS, name string) ([]byte, error) {
	file, err := dir.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxBytes {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fmt.Errorf("over the limit of %d bytes", MaxBytes)}
	}
	// A device or a pipe has no size, and so is read as empty.
	return io.ReadAll(transform.NewReader(io.LimitReader(file, info.Size()), unicode.BOMOverride(transform.Nop)))
}
