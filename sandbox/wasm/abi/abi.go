// Package abi is all that the guest and its host agree on: one system call, its operations and their encodings.
package abi

import (
	"encoding/binary"
	"io/fs"
	"time"

	"skillslate/sandbox/posix"
)

// A Syscall performs op on two numbers, two strings and a buffer, as each [Op] describes.
// A negative result is the negated errno. An answer too long for buf is not written, and its length returned.
type Syscall func(op Op, x, y int64, s, t string, buf []byte) int64

// An Op is an operation. Paths are absolute.
type Op uint32

// The operations.
const (
	Open     Op = iota // path s with flags x and permissions y; returns a descriptor
	Close              // descriptor x
	Read               // descriptor x into buf; returns 0 at the end
	Write              // buf to descriptor x
	SeekSet            // descriptor x to offset y
	Truncate           // descriptor x to size y
	Fstat              // descriptor x; answers an Info
	Stat               // path s, following a last link if x is 1; answers an Info
	ReadDir            // path s; answers an Info for each entry
	Readlink           // path s; answers the target
	Realpath           // path s; answers the path
	Mkdir              // path s with permissions x
	Remove             // path s
	Rename             // path s to t
	Symlink            // t becomes a link to s
	Link               // t becomes another name for s
	Chmod              // path s to permissions x
	Chtime             // path s to Unix nanoseconds x
	Request            // send the HTTP/1.1 message in buf to host s, port t; returns a descriptor of the response
	Script             // answers the script to run
	Workdir            // answers the directory that a new shell starts in
	Memory             // returns the limit on the guest's memory
)

// The first of the three descriptors that are a shell's standard streams. A fresh shell has its own,
// since the persistent one's jobs go on beside it.
const (
	SessionStreams = 0
	FreshStreams   = 3
)

// BinDir lists the guest's programs.
const BinDir = "/usr/bin"

// InfoSize is the length of an encoded Info, less its name.
const InfoSize = 33

var order = binary.LittleEndian

// AppendInfo encodes i onto b.
func AppendInfo(b []byte, i posix.Info) []byte {
	b = order.AppendUint32(b, uint32(i.Mode))
	b = order.AppendUint32(b, uint32(i.Links))
	b = order.AppendUint64(b, uint64(i.Size))
	b = order.AppendUint64(b, uint64(i.ModTime.UnixNano()))
	b = order.AppendUint64(b, i.Inode)
	return append(append(b, byte(len(i.Name))), i.Name...)
}

// CutInfo decodes the first Info of b.
func CutInfo(b []byte) (info posix.Info, rest []byte) {
	end := InfoSize + int(b[InfoSize-1])
	return posix.Info{
		Mode:    fs.FileMode(order.Uint32(b)),
		Links:   int(order.Uint32(b[4:])),
		Size:    int64(order.Uint64(b[8:])),
		ModTime: time.Unix(0, int64(order.Uint64(b[16:]))).UTC(),
		Inode:   order.Uint64(b[24:]),
		Name:    string(b[InfoSize:end]),
	}, b[end:]
}

// ShellExited is set in the status of a script that ended the persistent shell.
const ShellExited = 1 << 8

// TickInterval is how many function calls and turns of a loop the guest makes between calls to the host's tick.
const TickInterval = 20_000

// GlobalPrefix and its index name each of the guest's globals, which with its memory are all of its state.
const GlobalPrefix = "global"
