package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

// The statuses of zip.
const (
	zipBadArchive  = 3
	zipNothingToDo = 12
	zipCannotWrite = 15
	zipBadUsage    = 16
)

const zipSpec = "r|recurse-paths q|quiet j|junk-paths x|exclude: i|include: m|move d|delete u|update D|no-dir-entries " +
	"y|symlinks X @ 0" + levelSpec

// parseZip gives each of the named options all the operands that follow it, as zip and unzip do with -x.
func parseZip(p *proc.Proc, spec string, lists ...string) (proc.Options, error) {
	opts, err := parseInOrder(p, spec)
	opts.Operands = nil
	list := ""
	for i, option := range opts.List {
		switch {
		case option.Name != "":
			list = option.Name
		case slices.Contains(lists, list):
			opts.List[i].Name = list
		default:
			opts.Operands = append(opts.Operands, option.Value)
		}
	}
	if err == nil && len(opts.Operands) == 0 {
		err = errors.New("missing archive name")
	}
	return opts, err
}

func openZip(p *proc.Proc, name string) (*zip.Reader, error) {
	data, err := p.ReadInput(name)
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(data), int64(len(data)))
}

type zipper struct {
	*proc.Proc
	opts    proc.Options
	log     *proc.Output
	out     *zip.Writer
	encoder *flate.Writer
	names   []string               // of the files to add, in order
	sources map[string]*walk.Entry // by those names
	changes int
}

func zipMain(p *proc.Proc) error {
	opts, err := parseZip(p, zipSpec, "x", "i")
	if err != nil {
		return proc.WithStatus(zipBadUsage, err)
	}
	name := opts.Operands[0]
	z := &zipper{Proc: p, opts: opts, log: p.Stdout, sources: map[string]*walk.Entry{}}
	if opts.Has("q") || name == "-" {
		z.log = p.NewOutput(io.Discard)
	}
	old := &zip.Reader{}
	if name == "-" {
		name = "/dev/stdout"
	} else {
		if path.Ext(name) == "" {
			name += ".zip"
		}
		if existing, err := openZip(p, name); err == nil {
			old = existing
		} else if !errors.Is(err, posix.ErrNotExist) {
			return z.fail(zipBadArchive, "Zip file structure invalid ("+name+")")
		}
	}
	return z.update(name, old)
}

// fail reports on standard output, as zip does.
func (z *zipper) fail(status int, message string) error {
	z.Stdout.Print("\nzip error: ", message, "\n")
	return proc.Exit(status)
}

func (z *zipper) update(name string, old *zip.Reader) error {
	if !z.opts.Has("d") {
		self, _ := z.Stat(name) // a new archive cannot be among its members
		if err := z.gather(self); err != nil {
			return proc.WithStatus(zipBadUsage, err)
		}
	}
	var result bytes.Buffer
	z.out = zip.NewWriter(&result)
	if err := z.merge(old); err != nil {
		return err
	}
	switch {
	case z.changes == 0 && z.opts.Has("u"):
		return proc.Exit(zipNothingToDo)
	case z.changes == 0:
		return z.fail(zipNothingToDo, "Nothing to do! ("+name+")")
	}
	if err := z.WriteFile(name, result.Bytes()); err != nil {
		return proc.WithStatus(zipCannotWrite, fmt.Errorf("%s: %w", name, err))
	}
	if z.opts.Has("m") {
		for _, name := range slices.Backward(z.names) {
			_ = z.Remove(z.sources[name].Path) // a folder that still holds something stays
		}
	}
	return nil
}

func (z *zipper) gather(self posix.Info) (err error) {
	roots := z.opts.Operands[1:]
	if z.opts.Has("@") {
		listed, err := readList(z.Proc, "-", '\n')
		if err != nil {
			return err
		}
		roots = slices.Concat(roots, listed)
	}
	excluded, included := z.patterns("x"), z.patterns("i")
	walker := walk.Walker{Links: walk.FollowAll, Enter: func(e *walk.Entry) bool {
		name := zipName(e.Path)
		if e.IsDir() {
			name = strings.TrimSuffix(name, "/") + "/"
		}
		isWanted := name != "/" && !attr.Same(e.Info, self) && !excluded(name) && (!z.opts.Has("i") || included(name))
		if isWanted && (!e.IsDir() || !z.opts.Has("j", "D")) {
			err = cmp.Or(err, z.want(name, e))
		}
		return z.opts.Has("r")
	}}
	if z.opts.Has("y") {
		walker.Links = walk.FollowNone
	}
	for _, root := range roots {
		if walker.Walk(z.Proc, root) != nil {
			z.log.Print("\tzip warning: name not matched: ", root, "\n")
		}
	}
	return err
}

func (z *zipper) patterns(option string) glob.Matcher {
	patterns := z.opts.Values(option)
	for i := range patterns {
		patterns[i] = zipName(patterns[i])
	}
	return glob.Any(patterns)
}

// zipName takes the leading slashes and ./ off a path.
func zipName(name string) string {
	for name = strings.TrimLeft(name, "/"); name == "." || strings.HasPrefix(name, "./"); {
		name = strings.TrimLeft(name[1:], "/")
	}
	return name
}

func (z *zipper) want(name string, e *walk.Entry) error {
	if z.opts.Has("j") {
		name = e.Name
	}
	if first := z.sources[name]; first == nil {
		z.names, z.sources[name] = append(z.names, name), e
	} else if !attr.Same(first.Info, e.Info) {
		return fmt.Errorf("cannot repeat names in zip file: %s", name)
	}
	return nil
}

// merge writes the old members, each kept, replaced or deleted, and then the new ones.
func (z *zipper) merge(old *zip.Reader) error {
	doomed, present := glob.Any(z.opts.Operands[1:]), map[string]bool{}
	for _, file := range old.File {
		var err error
		switch source := z.sources[file.Name]; {
		case z.opts.Has("d") && doomed(file.Name):
			z.log.Print("deleting: ", file.Name, "\n")
			z.changes++
		case source != nil && (!z.opts.Has("u") || source.ModTime.Truncate(time.Second).After(file.Modified)):
			err = z.add("updating", file.Name)
		default:
			err = z.out.Copy(file)
		}
		if present[file.Name] = true; err != nil {
			return err
		}
	}
	for _, name := range z.names {
		if present[name] {
			continue
		}
		if err := z.add("adding", name); err != nil {
			return err
		}
	}
	return z.out.Close()
}

func (z *zipper) add(verb, name string) error {
	e := z.sources[name]
	data, err := z.contents(e)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Modified: e.ModTime}
	header.SetMode(e.Mode)
	method, saved := "stored", 0.0
	if packed := z.deflate(data); len(packed) < len(data) {
		header.Method, method, saved = zip.Deflate, "deflated", percentSaved(int64(len(data)), int64(len(packed)))
		z.out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return prepacked{w, packed}, nil })
	}
	z.log.Printf("%8s: %s (%s %.0f%%)\n", verb, name, method, saved)
	z.changes++
	w, err := z.out.CreateHeader(header)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (z *zipper) contents(e *walk.Entry) ([]byte, error) {
	if e.IsLink() {
		target, err := z.Readlink(e.Path)
		return []byte(target), err
	}
	if !e.Mode.IsRegular() {
		return nil, nil
	}
	return z.ReadInput(z.Abs(e.Path))
}

// deflate writes to memory at a valid level, and so cannot fail.
func (z *zipper) deflate(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	if z.encoder == nil {
		z.encoder, _ = flate.NewWriter(nil, level(z.opts))
	}
	var packed bytes.Buffer
	z.encoder.Reset(&packed)
	_, _ = z.encoder.Write(data)
	_ = z.encoder.Close()
	return packed.Bytes()
}

// A prepacked is the compressor for data that was compressed already, to see whether that pays.
type prepacked struct {
	out    io.Writer
	packed []byte
}

func (prepacked) Write(b []byte) (int, error) { return len(b), nil }

func (p prepacked) Close() error {
	_, err := p.out.Write(p.packed)
	return err
}
