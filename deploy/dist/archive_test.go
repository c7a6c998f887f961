package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"
)

func TestArchivesKeepAProgramExecutable(t *testing.T) {
	program := file{"harness", 0o755, []byte("program")}
	check := func(kind string, info fs.FileInfo, content io.Reader) {
		if data, err := io.ReadAll(content); err != nil || !bytes.Equal(data, program.data) || info.Name() != program.name || info.Mode() != program.mode {
			t.Errorf("%s has %s with mode %v: %q, %v", kind, info.Name(), info.Mode(), data, err)
		}
	}
	succeed := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}

	data, err := tarball("folder", []file{program})
	succeed(err)
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	succeed(err)
	entries := tar.NewReader(unpacked)
	header, err := entries.Next()
	succeed(err)
	check("the tarball", header.FileInfo(), entries)

	data, err = zipped("folder", []file{program})
	succeed(err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	succeed(err)
	content, err := archive.Open("folder/harness")
	succeed(err)
	check("the zip", archive.File[0].FileInfo(), content)
}
