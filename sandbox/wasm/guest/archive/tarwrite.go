package archive

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

const (
	tarBlock  = 512
	tarRecord = 20 * tarBlock
)

type tarWriter struct {
	*tarJob
	out       *tar.Writer
	self      posix.Info
	fixedTime time.Time
	stored    map[uint64]string // the first name of each file that has several
	added     []string          // contents before their folders
}

func (t *tarJob) write() error {
	w := &tarWriter{tarJob: t, stored: map[uint64]string{}}
	gzipped, err := w.checkOptions()
	if err != nil {
		return err
	}
	file, start, err := t.openForWriting()
	if err != nil {
		return fmt.Errorf("%s: Cannot open: %w", t.archive, err)
	}
	defer file.Close()
	w.self, _ = file.Stat() // a pipe cannot be among the members
	buffered := t.NewOutput(file)
	sink := &counter{Writer: buffered, n: start}
	finish := func() error { return nil }
	if gzipped {
		encoder, _ := gzip.NewWriterLevel(buffered, defaultLevel) // only a bad level fails
		encoder.OS, sink.Writer, finish = unixOS, encoder, encoder.Close
	}
	w.out = tar.NewWriter(sink)
	for _, operand := range t.operands {
		w.addTree(operand)
	}
	err = w.out.Close()
	_, padErr := sink.Write(make([]byte, attr.CeilDiv(sink.n, tarRecord)*tarRecord-sink.n))
	if err = cmp.Or(err, padErr, finish()); err != nil {
		return err
	}
	buffered.Flush()
	w.cleanUp()
	return nil
}

func (w *tarWriter) checkOptions() (gzipped bool, err error) {
	suffix := ""
	if w.opts.Has("a") {
		suffix = path.Ext(w.archive)
	}
	gzipped = w.opts.Has("z") || suffix == ".gz" || suffix == ".tgz"
	switch {
	case len(w.operands) == 0 && !w.opts.Has("T"):
		err = errors.New("cowardly refusing to create an empty archive")
	case w.opts.Has("j") || slices.Contains([]string{".bz2", ".tbz2", ".xz", ".txz", ".zst"}, suffix):
		err = errors.New("only gzip is supported for writing")
	case w.opts.Has("r") && (gzipped || w.archive == "-"):
		err = errors.New("cannot update a compressed archive or a stream")
	case !attr.IsOwner(w.opts.Value("owner", "0")) || !attr.IsOwner(w.opts.Value("group", "0")):
		err = errors.New("root is the only owner and group")
	case !slices.Contains([]string{"name", "none"}, w.opts.Value("sort", "name")):
		err = errors.New("only --sort=name is supported")
	case w.opts.Has("mtime"):
		w.fixedTime, err = calendar.Parse(w.opts.Value("mtime", ""), time.Now().In(w.zone))
	}
	return gzipped, err
}

// openForWriting returns the archive, at the place where new members go.
func (t *tarJob) openForWriting() (file *proc.File, start int64, err error) {
	if t.archive == "-" {
		return t.File(1).Borrow(), 0, nil
	}
	if !t.opts.Has("r") {
		file, err = t.Create(t.archive)
		return file, 0, err
	}
	d, err := t.OpenDescriptor(t.archive, posix.Read|posix.Write|posix.Create, 0o666)
	if err != nil {
		return nil, 0, err
	}
	if start, err = t.endOfMembers(d); err == nil {
		err = cmp.Or(d.Truncate(start), d.SeekTo(start))
	}
	if err != nil {
		d.Close()
		return nil, 0, err
	}
	return proc.NewFile(d, d, d.Close), start, nil
}

func (t *tarJob) endOfMembers(archive io.Reader) (end int64, err error) {
	input := &counter{Reader: archive}
	for members := tar.NewReader(input); ; end = attr.CeilDiv(input.n, tarBlock) * tarBlock {
		if _, err := members.Next(); err == io.EOF {
			return end, nil
		} else if err != nil || t.copy(io.Discard, members) != nil {
			return 0, errors.New("only an uncompressed tar archive can be updated")
		}
	}
}

func (w *tarWriter) addTree(operand tarOperand) {
	root := cmp.Or(strings.TrimRight(operand.name, "/"), operand.name)
	walker := walk.Walker{Enter: func(e *walk.Entry) bool {
		name := walk.Join(root, e.Below())
		if operand.excludes(name) {
			return false
		}
		if attr.Same(e.Info, w.self) {
			w.Eprintf("tar: %s: file is the archive; not dumped\n", name)
			return false
		}
		err := w.add(name, e)
		if err != nil {
			w.Warnf("%s: %w", name, err)
		}
		return err == nil && (!e.IsDir() || !w.opts.Has("no-recursion"))
	}}
	if w.opts.Has("h") {
		walker.Links = walk.FollowAll
	}
	if w.opts.Has("remove-files") {
		walker.Leave = func(e *walk.Entry) { w.added = append(w.added, e.Path) }
	}
	if err := walker.Walk(w.Proc, within(operand.dir, root)); err != nil {
		w.Warnf("%s: Cannot stat: %w", operand.name, err)
	}
}

func (w *tarWriter) add(name string, e *walk.Entry) (err error) {
	h := &tar.Header{
		Format: tar.FormatGNU, Name: w.transform(w.safeName(name)), Mode: int64(attr.Octal(e.Mode)),
		ModTime: cmp.Or(w.fixedTime, e.ModTime).Truncate(time.Second),
	}
	if !w.opts.Has("numeric-owner") {
		h.Uname, h.Gname = attr.Owner, attr.Owner
	}
	contents := proc.Null()
	switch first, isStored := w.stored[e.Inode]; {
	case e.IsDir():
		h.Typeflag, h.Name, name = tar.TypeDir, h.Name+"/", strings.TrimSuffix(name, "/")+"/"
	case isStored:
		h.Typeflag, h.Linkname = tar.TypeLink, first
	case e.IsLink():
		h.Typeflag = tar.TypeSymlink
		h.Linkname, err = w.Readlink(e.Path)
		h.Linkname = w.transform(h.Linkname)
	case e.Mode.IsRegular():
		h.Typeflag, h.Size = tar.TypeReg, e.Size
		contents, err = w.Open(e.Path)
	default:
		err = errors.New("devices are not supported")
	}
	if err != nil {
		return err
	}
	defer contents.Close()
	if h.Typeflag == tar.TypeReg && e.Links > 1 {
		w.stored[e.Inode] = h.Name
	}
	w.list(name, h)
	if err := w.out.WriteHeader(h); err != nil || h.Size == 0 {
		return err
	}
	return w.copy(w.out, io.LimitReader(contents, h.Size))
}

// cleanUp does what is left once the archive is whole.
func (w *tarWriter) cleanUp() {
	for _, name := range w.added {
		if err := w.Remove(name); err != nil {
			w.Warnf("%s: Cannot remove: %w", name, err)
		}
	}
	if late := w.opts.Last("", "T", "exclude", "X", "exclude-vcs", "C"); late != "" && late != "T" {
		w.Warnf("%s%s has no effect, as it applies only to the names that follow it", "--"[:min(len(late), 2)], late)
	}
}
