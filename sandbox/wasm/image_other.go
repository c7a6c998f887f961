//go:build !unix

package wasm

import "bytes"

// An image is a guest's memory, which each clone copies.
type image struct {
	content []byte
	size    int
}

func newImage(content []byte) (*image, error) {
	return &image{bytes.Clone(content), len(content)}, nil
}

func (i *image) clone(int) ([]byte, error) { return bytes.Clone(i.content), nil }

func releaseClone([]byte) error { return nil }

func (i *image) close() error { return nil }
