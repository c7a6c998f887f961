package posix

import "io/fs"

// An Errno is a failed system call, worded as Linux words it.
type Errno int

// The failures.
const (
	ErrNotExist Errno = iota + 1
	ErrExist
	ErrNotDir
	ErrIsDir
	ErrNotEmpty
	ErrReadOnly
	ErrNoSpace
	ErrLoop
	ErrNameTooLong
	ErrInvalid
	ErrBadFile
	ErrTooManyFiles
	ErrCrossDevice
	ErrNotPermitted
	ErrDenied
	ErrBusy
	ErrBrokenPipe
	ErrRefused
	ErrUnknownHost
	ErrAgain
)

var messages = [...]string{
	ErrNotExist:     "No such file or directory",
	ErrExist:        "File exists",
	ErrNotDir:       "Not a directory",
	ErrIsDir:        "Is a directory",
	ErrNotEmpty:     "Directory not empty",
	ErrReadOnly:     "Read-only file system",
	ErrNoSpace:      "No space left on device",
	ErrLoop:         "Too many levels of symbolic links",
	ErrNameTooLong:  "File name too long",
	ErrInvalid:      "Invalid argument",
	ErrBadFile:      "Bad file descriptor",
	ErrTooManyFiles: "Too many open files",
	ErrCrossDevice:  "Invalid cross-device link",
	ErrNotPermitted: "Operation not permitted",
	ErrDenied:       "Permission denied",
	ErrBusy:         "Device or resource busy",
	ErrBrokenPipe:   "Broken pipe",
	ErrRefused:      "Connection refused",
	ErrUnknownHost:  "Could not resolve host",
	ErrAgain:        "Resource temporarily unavailable",
}

func (e Errno) Error() string { return messages[e] }

// Is lets libraries that test for the standard errors recognise ours.
func (e Errno) Is(target error) bool {
	return e == ErrNotExist && target == fs.ErrNotExist || e == ErrExist && target == fs.ErrExist
}
