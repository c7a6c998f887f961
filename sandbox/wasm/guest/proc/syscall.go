package proc

import (
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/abi"
)

// The methods here take paths relative to the process's directory. Their errors are a bare
// [posix.Errno], since each program has its own way to name the file.

func (m *Machine) call(op abi.Op, x, y int64, s, t string, buf []byte) (int64, error) {
	result := m.Syscall(op, x, y, s, t, buf)
	if result < 0 {
		return 0, posix.Errno(-result)
	}
	return result, nil
}

// Ask makes a call that answers in its buffer, again with a larger one if need be.
func (m *Machine) Ask(op abi.Op, x int64, s string) ([]byte, error) {
	for size := int64(256); ; {
		buf := make([]byte, size)
		needed, err := m.call(op, x, 0, s, "", buf)
		if needed <= size {
			return buf[:needed], err
		}
		size = needed
	}
}

func (p *Proc) change(op abi.Op, x int64, s, t string) error {
	_, err := p.Machine.call(op, x, 0, s, t, nil)
	return err
}

// Abs makes name absolute. It leaves dots and slashes alone, since links change what they mean.
func (p *Proc) Abs(name string) string {
	if name == "" || name[0] == '/' {
		return name
	}
	return strings.TrimSuffix(p.Dir, "/") + "/" + name
}

// A Descriptor is a file that the host holds open.
type Descriptor struct {
	machine *Machine
	fd      int64
}

// Stream returns one of the host's standard streams.
func (m *Machine) Stream(fd int) *File {
	d := Descriptor{m, int64(fd)}
	return NewFile(d, d, nil)
}

func (d Descriptor) Read(b []byte) (int, error) {
	n, err := d.machine.call(abi.Read, d.fd, 0, "", "", b)
	if n == 0 && err == nil && len(b) > 0 {
		err = io.EOF
	}
	return int(n), err
}

func (d Descriptor) Write(b []byte) (int, error) {
	n, err := d.machine.call(abi.Write, d.fd, 0, "", "", b)
	return int(n), err
}

// SeekTo moves the position of the next read or write.
func (d Descriptor) SeekTo(offset int64) error {
	_, err := d.machine.call(abi.SeekSet, d.fd, offset, "", "", nil)
	return err
}

// Truncate cuts the file to size, or pads it with zeros.
func (d Descriptor) Truncate(size int64) error {
	_, err := d.machine.call(abi.Truncate, d.fd, size, "", "", nil)
	return err
}

// Stat describes the open file.
func (d Descriptor) Stat() (posix.Info, error) { return d.machine.stat(abi.Fstat, d.fd, "") }

// Close releases the descriptor.
func (d Descriptor) Close() { d.machine.Syscall(abi.Close, d.fd, 0, "", "", nil) }

// OpenDescriptor opens a regular file for random access.
func (p *Proc) OpenDescriptor(name string, flags posix.Flags, perm fs.FileMode) (Descriptor, error) {
	fd, err := p.Machine.call(abi.Open, int64(flags), int64(perm&^p.Umask), p.Abs(name), "", nil)
	return Descriptor{p.Machine, fd}, err
}

// OpenFile opens a file or a device.
func (p *Proc) OpenFile(name string, flags posix.Flags, perm fs.FileMode) (*File, error) {
	if device := p.device(name); device != nil {
		return device, nil
	}
	d, err := p.OpenDescriptor(name, flags, perm)
	if err != nil {
		return nil, err
	}
	return NewFile(d, d, d.Close), nil
}

// Open opens a file for reading.
func (p *Proc) Open(name string) (*File, error) { return p.OpenFile(name, posix.Read, 0) }

// Create opens a file for writing, empty.
func (p *Proc) Create(name string) (*File, error) {
	return p.OpenFile(name, posix.Write|posix.Create|posix.Truncate, 0o666)
}

// WriteFile replaces the contents of a file.
func (p *Proc) WriteFile(name string, data []byte) error {
	file, err := p.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(data)
	return err
}

// Stat describes the regular file behind f. It fails for a pipe or a device.
func (f *File) Stat() (posix.Info, error) {
	if d, ok := f.source.(Descriptor); ok {
		return d.Stat()
	}
	return posix.Info{}, posix.ErrInvalid
}

func (m *Machine) stat(op abi.Op, x int64, name string) (posix.Info, error) {
	buf := make([]byte, abi.InfoSize)
	if _, err := m.call(op, x, 0, name, "", buf); err != nil {
		return posix.Info{}, err
	}
	info, _ := abi.CutInfo(buf)
	return info, nil
}

func (p *Proc) stat(name string, follow int64) (posix.Info, error) {
	if p.device(name) != nil {
		return posix.Info{Mode: fs.ModeDevice | fs.ModeCharDevice | 0o666, ModTime: time.Now(), Links: 1}, nil
	}
	return p.Machine.stat(abi.Stat, follow, p.Abs(name))
}

// Stat describes a file, following links.
func (p *Proc) Stat(name string) (posix.Info, error) { return p.stat(name, 1) }

// Lstat describes a file, or the link if it is one.
func (p *Proc) Lstat(name string) (posix.Info, error) { return p.stat(name, 0) }

// ReadDir lists a folder in byte order, as Lstat describes its entries.
func (p *Proc) ReadDir(name string) ([]posix.Info, error) {
	listing, err := p.Machine.Ask(abi.ReadDir, 0, p.Abs(name))
	var infos []posix.Info
	for len(listing) > 0 {
		var info posix.Info
		info, listing = abi.CutInfo(listing)
		infos = append(infos, info)
	}
	return infos, err
}

// Readlink returns a symbolic link's target.
func (p *Proc) Readlink(name string) (string, error) {
	target, err := p.Machine.Ask(abi.Readlink, 0, p.Abs(name))
	return string(target), err
}

// Realpath resolves links and dots. The last name need not exist.
func (p *Proc) Realpath(name string) (string, error) {
	resolved, err := p.Machine.Ask(abi.Realpath, 0, p.Abs(name))
	return string(resolved), err
}

// Mkdir makes one folder.
func (p *Proc) Mkdir(name string, perm fs.FileMode) error {
	return p.change(abi.Mkdir, int64(perm&^p.Umask), p.Abs(name), "")
}

// MkdirAll makes a folder and the parents that it lacks.
func (p *Proc) MkdirAll(name string) error {
	if info, err := p.Stat(name); err == nil && info.IsDir() {
		return nil
	}
	if parent, _ := path.Split(strings.TrimRight(name, "/")); parent != "" {
		if err := p.MkdirAll(parent); err != nil {
			return err
		}
	}
	err := p.Mkdir(name, 0o777)
	if info, statErr := p.Stat(name); statErr == nil && info.IsDir() {
		return nil // a name such as a/. came to exist with its parent
	}
	return err
}

// Remove removes a file, a link or an empty folder.
func (p *Proc) Remove(name string) error { return p.change(abi.Remove, 0, p.Abs(name), "") }

// Rename moves a file or folder.
func (p *Proc) Rename(from, to string) error { return p.change(abi.Rename, 0, p.Abs(from), p.Abs(to)) }

// Symlink makes name a symbolic link to target.
func (p *Proc) Symlink(target, name string) error {
	return p.change(abi.Symlink, 0, target, p.Abs(name))
}

// Link makes name another name for the file at existing.
func (p *Proc) Link(existing, name string) error {
	return p.change(abi.Link, 0, p.Abs(existing), p.Abs(name))
}

// Chmod sets permission bits.
func (p *Proc) Chmod(name string, perm fs.FileMode) error {
	return p.change(abi.Chmod, int64(perm), p.Abs(name), "")
}

// Chtime sets the time of last change.
func (p *Proc) Chtime(name string, modTime time.Time) error {
	return p.change(abi.Chtime, modTime.UnixNano(), p.Abs(name), "")
}

// Request sends an HTTP/1.1 message to one of the task's services and returns the response, whose
// body is never chunked. It fails with [posix.ErrUnknownHost] or [posix.ErrRefused] for anywhere else.
func (p *Proc) Request(host, port string, message []byte) (*File, error) {
	fd, err := p.Machine.call(abi.Request, 0, 0, host, port, message)
	if err != nil {
		return nil, err
	}
	d := Descriptor{p.Machine, fd}
	return NewFile(d, nil, d.Close), nil
}
