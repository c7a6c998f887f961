//go:build unix

package wasm

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An image is a guest's memory, in a nameless file that clones map copy-on-write.
type image struct {
	file *os.File
	size int
}

func newImage(content []byte) (*image, error) {
	file, err := os.CreateTemp("", "skillslate-guest-")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &image{file, len(content)}, nil
}

// clone reserves addresses up to limit, so growing never moves it. Only the pages touched cost memory.
func (i *image) clone(limit int) ([]byte, error) {
	const readWrite = unix.PROT_READ | unix.PROT_WRITE
	region, err := unix.Mmap(-1, 0, limit, readWrite, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	_, err = unix.MmapPtr(int(i.file.Fd()), 0, unsafe.Pointer(&region[0]), uintptr(i.size), readWrite, unix.MAP_PRIVATE|unix.MAP_FIXED)
	if err != nil {
		return nil, errors.Join(err, unix.Munmap(region))
	}
	return region, nil
}

func releaseClone(region []byte) error { return unix.Munmap(region[:cap(region)]) }

func (i *image) close() error { return i.file.Close() }
