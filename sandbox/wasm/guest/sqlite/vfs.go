package sqlite

import (
	"errors"
	"io"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// A fileSystem shows SQLite the files of one process.
type fileSystem struct{ p *proc.Proc }

func (f fileSystem) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	mode := posix.Read
	if flags&vfs.OPEN_READWRITE != 0 {
		mode |= posix.Write
	}
	if flags&vfs.OPEN_CREATE != 0 {
		mode |= posix.Create
	}
	d, err := f.p.OpenDescriptor(name, mode, 0o644)
	if errors.Is(err, posix.ErrReadOnly) || errors.Is(err, posix.ErrDenied) {
		flags = flags&^(vfs.OPEN_READWRITE|vfs.OPEN_CREATE) | vfs.OPEN_READONLY
		d, err = f.p.OpenDescriptor(name, posix.Read, 0)
	}
	if err != nil {
		return nil, flags, sqlite3.CANTOPEN
	}
	info, err := d.Stat()
	if err != nil || info.IsDir() {
		d.Close()
		return nil, flags, sqlite3.CANTOPEN
	}
	return &file{Descriptor: d, lock: lock{file: fileID{f.p.Machine, info.Inode}}}, flags, nil
}

func (f fileSystem) Delete(name string, _ bool) error {
	err := f.p.Remove(name)
	if errors.Is(err, posix.ErrNotExist) {
		return sqlite3.IOERR_DELETE_NOENT
	}
	return err
}

func (f fileSystem) Access(name string, _ vfs.AccessFlag) (bool, error) {
	_, err := f.p.Stat(name)
	return err == nil, nil
}

func (f fileSystem) FullPathname(name string) (string, error) {
	resolved, err := f.p.Realpath(name)
	if err != nil {
		return "", sqlite3.CANTOPEN
	}
	return resolved, nil
}

// A file is a database or its journal.
type file struct {
	proc.Descriptor
	lock
}

func (f *file) Close() error {
	f.Descriptor.Close()
	return f.Unlock(vfs.LOCK_NONE)
}

func (f *file) ReadAt(b []byte, offset int64) (int, error) {
	if err := f.SeekTo(offset); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(f, b)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func (f *file) WriteAt(b []byte, offset int64) (int, error) {
	if err := f.SeekTo(offset); err != nil {
		return 0, err
	}
	n, err := f.Write(b)
	if errors.Is(err, posix.ErrNoSpace) {
		err = sqlite3.FULL
	}
	return n, err
}

func (f *file) Size() (int64, error) {
	info, err := f.Stat()
	return info.Size, err
}

func (*file) Sync(vfs.SyncFlag) error { return nil }

func (*file) SectorSize() int { return 512 }

func (*file) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return vfs.IOCAP_SAFE_APPEND | vfs.IOCAP_SEQUENTIAL | vfs.IOCAP_POWERSAFE_OVERWRITE | vfs.IOCAP_SUBPAGE_READ
}
