package proc

import "skillslate/sandbox/posix"

type folder struct{}

func (folder) Read([]byte) (int, error) { return 0, posix.ErrIsDir }

// NewFolder returns what opening a folder gives on Linux: a file whose every read fails.
func NewFolder() *File { return NewFile(folder{}, nil, nil) }
