package archive

import (
	"archive/tar"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/glob"
)

var errNotTar = errors.New("this does not look like a tar archive")

type tarReader struct {
	*tarJob
	files    unpacker
	strip    int
	named    map[string][]int // the operands, by the name that they give
	matchers []glob.Matcher   // or one for each, with --wildcards
	found    []bool
}

func (t *tarJob) read() error {
	r, err := newTarReader(t)
	if err != nil {
		return err
	}
	file, err := t.OpenInput(t.archive)
	if err != nil {
		return fmt.Errorf("%s: Cannot open: %w", t.archive, errors.Unwrap(err))
	}
	defer file.Close()
	input, err := t.decompress(file.Reader())
	if err != nil {
		return err
	}
	defer r.files.finish()
	if err := r.readMembers(tar.NewReader(input)); err != nil {
		return err
	}
	for i, operand := range t.operands {
		if !r.found[i] {
			t.Warnf("%s: Not found in archive", operand.name)
		}
	}
	return t.copy(io.Discard, input) // which checks the sum, and lets a writer to the pipe finish
}

func newTarReader(t *tarJob) (*tarReader, error) {
	text := t.opts.Value("strip-components", "0")
	strip, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return nil, fmt.Errorf("%s: Invalid number of elements", text)
	}
	if _, err := t.Stat(within(t.last.dir, ".")); err != nil && t.opts.Has("x") {
		return nil, fmt.Errorf("%s: Cannot open: %w", t.last.dir, err)
	}
	r := &tarReader{tarJob: t, files: unpacker{pump: t.pump}, strip: int(strip), found: make([]bool, len(t.operands))}
	r.named = map[string][]int{}
	for i, operand := range t.operands {
		if want := strings.TrimRight(operand.name, "/"); t.opts.Has("wildcards") {
			r.matchers = append(r.matchers, glob.Compile(want))
		} else {
			r.named[want] = append(r.named[want], i)
		}
	}
	return r, nil
}

func (t *tarJob) decompress(input *bufio.Reader) (io.Reader, error) {
	switch _, err := input.Peek(1); {
	case err == io.EOF:
		return nil, errNotTar
	case startsWith(input, gzipMagic):
		return gzip.NewReader(input)
	case t.opts.Has("z"):
		return nil, errNotGzip
	case t.opts.Has("j"), startsWith(input, "BZh91AY&SY"):
		return bzip2.NewReader(input), nil
	}
	return input, nil
}

func (r *tarReader) readMembers(members *tar.Reader) error {
	for first := true; ; first = false {
		r.Checkpoint()
		h, err := members.Next()
		switch {
		case err == io.EOF:
			return nil
		case err != nil && first:
			return errNotTar
		case err != nil:
			return err
		}
		dir, wanted := r.choose(h.Name)
		if !wanted || h.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if r.opts.Has("t") {
			r.list(h.Name, h)
		} else if err := r.extract(dir, h, members); err != nil {
			r.Warnf("%s: %w", h.Name, err)
		}
	}
}

// choose reports whether the operands ask for a member, and in which folder.
func (r *tarReader) choose(name string) (dir string, wanted bool) {
	dir, wanted = r.last.dir, len(r.operands) == 0
	take := func(i int) { dir, wanted, r.found[i] = r.operands[i].dir, true, true }
	for head := range heads(name) {
		for _, i := range r.named[head] {
			take(i)
		}
		for i, match := range r.matchers {
			if match(head) {
				take(i)
			}
		}
	}
	return dir, wanted && !r.last.excludes(name)
}

// outputName returns the name that a member is unpacked under, or "" if the options leave nothing of it.
func (r *tarReader) outputName(name string) string {
	name = r.safeName(name)
	for i := 0; i < r.strip && name != ""; i++ {
		_, name, _ = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
	}
	return r.transform(name)
}

func (r *tarReader) extract(dir string, h *tar.Header, contents io.Reader) error {
	if climbs(h.Name) && !r.opts.Has("P") {
		return errors.New("member name contains '..'")
	}
	name := r.outputName(h.Name)
	if name == "" {
		return nil
	}
	r.list(h.Name, h)
	if r.opts.Has("O") {
		return r.copy(r.Stdout, contents)
	}
	m := member{path: within(dir, name), mode: h.FileInfo().Mode(), modTime: h.ModTime}
	switch h.Typeflag {
	case tar.TypeSymlink:
		m.target = r.transform(h.Linkname)
	case tar.TypeLink:
		m.hardLink, m.target = true, within(dir, r.outputName(h.Linkname))
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		return errors.New("devices and pipes are not supported")
	}
	if r.opts.Has("m") {
		m.modTime = time.Now()
	}
	if r.opts.Has("no-same-permissions") {
		m.mode &^= r.Umask
	}
	if _, err := r.Lstat(m.path); err == nil && r.opts.Has("k", "skip-old-files") {
		if r.opts.Has("k") && !m.mode.IsDir() {
			return fmt.Errorf("cannot open: %w", posix.ErrExist)
		}
		return nil
	}
	return r.files.unpack(m, contents)
}
