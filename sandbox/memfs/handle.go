package memfs

import (
	"io"
	"io/fs"
	"strings"

	"skillslate/sandbox/posix"
)

// A Handle is an open file.
type Handle struct {
	Path   string // the real path that it was opened at
	fs     *FS
	node   *node
	flags  posix.Flags
	offset int64
}

// Open opens a regular file.
func (f *FS) Open(path string, flags posix.Flags, perm fs.FileMode) (*Handle, error) {
	at, err := f.locate(path, flags&posix.Exclusive == 0)
	if err != nil {
		return nil, err
	}
	n := at.node
	switch {
	case n == nil && flags&posix.Create == 0:
		err = posix.ErrNotExist
	case n != nil && flags&posix.Exclusive != 0:
		err = posix.ErrExist
	case n != nil && n.mode.IsDir(), strings.HasSuffix(path, "/"):
		err = posix.ErrIsDir
	case n == nil:
		n = f.newNode(perm &^ fs.ModeType)
		err = f.attach(at, n)
	case n.readOnly && flags&posix.Write != 0:
		err = posix.ErrReadOnly
	}
	if err != nil {
		return nil, err
	}
	n.handles++
	h := &Handle{Path: at.path(), fs: f, node: n, flags: flags}
	if flags&posix.Truncate != 0 && flags&posix.Write != 0 {
		err = h.Truncate(0)
	}
	return h, err
}

func (h *Handle) Read(p []byte) (n int, err error) {
	switch {
	case h.flags&posix.Read == 0:
		return 0, posix.ErrBadFile
	case h.offset >= h.node.size():
		return 0, io.EOF
	case h.node.own != nil:
		n = copy(p, h.node.own[h.offset:])
	default:
		n = copy(p, h.node.shared[h.offset:])
	}
	h.offset += int64(n)
	return n, nil
}

// Write writes all of p or, past the quota, none of it.
func (h *Handle) Write(p []byte) (int, error) {
	if h.flags&posix.Append != 0 {
		h.offset = h.node.size()
	}
	end := h.offset + int64(len(p))
	if end < 0 {
		return 0, posix.ErrNoSpace
	}
	if err := h.Truncate(max(end, h.node.size())); err != nil {
		return 0, err
	}
	copy(h.node.own[h.offset:], p)
	h.offset = end
	return len(p), nil
}

// Truncate cuts the file to size, or pads it with zeros.
func (h *Handle) Truncate(size int64) error {
	n := h.node
	growth := size - n.size()
	switch {
	case h.flags&posix.Write == 0:
		return posix.ErrBadFile
	case size < 0:
		return posix.ErrInvalid
	case growth > h.fs.freeBytes:
		return posix.ErrNoSpace
	}
	switch {
	case n.shared != "":
		n.own, n.shared = []byte(n.shared[:min(size, n.size())]), ""
	case growth < 0:
		// A copy, so that the quota bounds the memory held and not only the lengths.
		n.own = append([]byte(nil), n.own[:size]...)
	}
	n.own = append(n.own, make([]byte, max(growth, 0))...)
	n.modTime = h.fs.now()
	h.fs.freeBytes -= growth
	return nil
}

// SeekTo moves the position of the next read or write.
func (h *Handle) SeekTo(offset int64) error {
	if offset < 0 {
		return posix.ErrInvalid
	}
	h.offset = offset
	return nil
}

// Mounted reports whether the file lies in a read-only mount.
func (h *Handle) Mounted() bool { return h.node.readOnly }

// Stat describes the open file.
func (h *Handle) Stat() posix.Info { return h.node.info("") }

// Release closes the handle. Call it once.
func (h *Handle) Release() {
	h.node.handles--
	h.fs.reclaim(h.node)
}
