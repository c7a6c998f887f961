//go:build linux

package memfs

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/posix"
)

func (f *FS) appendTo(path, text string) error {
	h, err := f.Open(path, posix.Write|posix.Create|posix.Append, 0o644)
	if err != nil {
		return err
	}
	defer h.Release()
	_, err = h.Write([]byte(text))
	return err
}

func (f *FS) read(path string) (string, error) {
	h, err := f.Open(path, posix.Read, 0)
	if err != nil {
		return "", err
	}
	defer h.Release()
	data, err := io.ReadAll(h)
	return string(data), err
}

func appendToHost(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// Random calls succeed and fail as they do on Linux, and leave the same contents and the quota right.
func TestAgreesWithLinux(t *testing.T) {
	const quota = 1 << 20
	for seed := range uint64(60) {
		random, host, f := rand.New(rand.NewPCG(seed, 0)), t.TempDir(), New(quota, quota, time.Now)
		name := func() (path string) {
			for range 1 + random.IntN(3)*random.IntN(2) {
				path += "/" + string(rune('a'+random.IntN(3)))
			}
			return path
		}
		for step := range 150 {
			a, b := name(), name()
			var ours, theirs error
			op := random.IntN(8)
			if (op == 3 || op == 4) && step%3 == 0 {
				a += "/"
			}
			switch op {
			case 0, 1:
				ours, theirs = f.Mkdir(a, 0o755), os.Mkdir(host+a, 0o755)
			case 2:
				ours, theirs = f.appendTo(a, b), appendToHost(host+a, b)
			case 3:
				ours, theirs = f.Remove(a), os.Remove(host+a)
			case 4:
				ours, theirs = f.Rename(a, b), syscall.Rename(host+a, host+b)
			case 5:
				ours, theirs = f.Symlink(b[1:], a), os.Symlink(b[1:], host+a)
			case 6:
				ours, theirs = f.Link(b, a), os.Link(host+b, host+a)
			default:
				got, err := f.read(a)
				want, hostErr := os.ReadFile(host + a)
				if ours, theirs = err, hostErr; got != string(want) {
					t.Fatalf("seed %d, step %d: %s holds %q, want %q", seed, step, a, got, want)
				}
			}
			if (ours == nil) != (theirs == nil) {
				t.Fatalf("seed %d, step %d: call %d on %s and %s gives %v, want %v", seed, step, op, a, b, ours, theirs)
			}
		}
		used, seen := int64(0), map[uint64]bool{}
		files := f.Get("/")
		for path, file := range files {
			if info, _ := f.Stat("/"+path, false); !seen[info.Inode] {
				used, seen[info.Inode] = used+int64(len(file.Data)), true
			}
		}
		if f.freeBytes != quota-used || f.freeNames != quota-len(files) {
			t.Fatalf("seed %d: %d bytes in %d names, but %d and %d are free", seed, used, len(files), f.freeBytes, f.freeNames)
		}
	}
}

func TestOpenFileCountsUntilItIsClosed(t *testing.T) {
	f := New(10, 10, time.Now)
	if err := f.Put("/", sandbox.Tree{"a": {Data: strings.Repeat("x", 8)}}); err != nil {
		t.Fatal(err)
	}
	h, err := f.Open("/a", posix.Read, 0)
	if err = errors.Join(err, f.Remove("/a")); err != nil {
		t.Fatal(err)
	}
	whileOpen := f.appendTo("/b", "12345")
	h.Release()
	if afterwards := f.appendTo("/b", "12345"); !errors.Is(whileOpen, posix.ErrNoSpace) || afterwards != nil {
		t.Error(whileOpen, afterwards)
	}
}
