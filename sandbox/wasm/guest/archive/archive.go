// Package archive has tar, gzip, zip and their inverses.
//
// Compressed data is valid everywhere, but not byte for byte what the GNU tools write.
package archive

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{
	"tar": tarMain, "zip": zipMain, "unzip": unzip,
	"gzip": gzipWith(), "gunzip": gzipWith("d"), "zcat": gzipWith("d", "c"),
	"bunzip2": bunzip2, "bzcat": bunzip2,
}

const levelSpec = " 1|fast 2 3 4 5 6 7 8 9|best"

// defaultLevel is below GNU's 6, whose search for matches is too slow in WebAssembly for large files.
const defaultLevel = 2

func level(opts proc.Options) int {
	if level, err := strconv.Atoi(opts.Last(strings.Split("0123456789", "")...)); err == nil {
		return level
	}
	return defaultLevel
}

// parseInOrder is for commands in which an option applies to the operands after it.
// It lists each operand among the options too, with no name.
func parseInOrder(p *proc.Proc, spec string) (all proc.Options, err error) {
	if _, err := p.Parse(spec); err != nil {
		return all, err
	}
	for args := p.Args[1:]; len(args) > 0; {
		opts, err := proc.ParseOptions("+"+spec, args)
		if err != nil {
			return all, err
		}
		taken, count := args[:len(args)-len(opts.Operands)], min(1, len(opts.Operands))
		if len(taken) > 0 && taken[len(taken)-1] == "--" {
			count = len(opts.Operands)
		}
		all.List = append(all.List, opts.List...)
		for _, operand := range opts.Operands[:count] {
			all.List, all.Operands = append(all.List, proc.Option{Value: operand}), append(all.Operands, operand)
		}
		args = opts.Operands[count:]
	}
	return all, nil
}

// readList returns the names that a file lists.
func readList(p *proc.Proc, file string, separator rune) ([]string, error) {
	data, err := p.ReadInput(file)
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == separator }), err
}

// A counter counts the bytes that pass through its reader or its writer.
type counter struct {
	io.Reader
	io.Writer
	n int64
}

func (c *counter) Read(b []byte) (int, error) {
	n, err := c.Reader.Read(b)
	c.n += int64(n)
	return n, err
}

func (c *counter) Write(b []byte) (int, error) {
	n, err := c.Writer.Write(b)
	c.n += int64(n)
	return n, err
}

// A pump copies many files through one buffer.
type pump struct {
	*proc.Proc
	buf []byte
}

func newPump(p *proc.Proc) pump { return pump{p, make([]byte, 32<<10)} }

func (p pump) copy(to io.Writer, from io.Reader) error {
	for {
		p.Checkpoint()
		n, readErr := from.Read(p.buf)
		if _, err := to.Write(p.buf[:n]); err != nil || readErr == io.EOF {
			return err
		} else if readErr != nil {
			return readErr
		}
	}
}

// A member is a file in an archive, on its way out.
type member struct {
	path     string
	mode     fs.FileMode
	modTime  time.Time
	target   string // of a link
	hardLink bool
}

func climbs(name string) bool { return slices.Contains(strings.Split(name, "/"), "..") }

// An unpacker writes members. It sets the times of folders last, since filling them changes those.
type unpacker struct {
	pump
	folders []member
}

// unpack replaces whatever file is in the way, and does not write through a link of the same name.
func (u *unpacker) unpack(m member, contents io.Reader) error {
	if err := u.MkdirAll(walk.Dir(m.path)); err != nil {
		return err
	}
	if m.mode.IsDir() {
		if info, err := u.Stat(path.Clean(m.path)); err == nil && !info.IsDir() {
			_ = u.Remove(path.Clean(m.path)) // MkdirAll fails if it stays
		}
		u.folders = append(u.folders, m)
		return u.MkdirAll(m.path)
	}
	if m.hardLink && m.target == m.path {
		return nil
	}
	if err := u.Remove(m.path); err != nil && !errors.Is(err, posix.ErrNotExist) {
		return err
	}
	switch {
	case m.hardLink:
		return u.Link(m.target, m.path)
	case m.mode&fs.ModeSymlink != 0:
		return u.Symlink(m.target, m.path)
	}
	file, err := u.Create(m.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return cmp.Or(u.copy(file, contents), u.restore(m))
}

func (u *unpacker) restore(m member) error {
	return cmp.Or(u.Chmod(m.path, m.mode), u.Chtime(m.path, m.modTime))
}

func (u *unpacker) finish() {
	for _, folder := range u.folders {
		if err := u.restore(folder); err != nil {
			u.Warnf("%s: %w", folder.path, err)
		}
	}
}
