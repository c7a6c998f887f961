package archive

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

const (
	gzipMagic = "\x1f\x8b"
	unixOS    = 3
)

var errNotGzip = errors.New("not in gzip format")

func startsWith(input *bufio.Reader, magic string) bool {
	start, _ := input.Peek(len(magic)) // a failure comes again with the next read
	return string(start) == magic
}

type gzipper struct {
	pump
	opts    proc.Options
	suffix  string
	decodes bool
	skipped bool // which gives status 2

	listed             int
	packed, plain, net int64 // the totals of a listing; net leaves out the framing
}

// gzipWith returns gzip with some options always on.
func gzipWith(implied ...string) proc.Program {
	return func(p *proc.Proc) error {
		opts, err := p.Parse("c|stdout|to-stdout d|decompress|uncompress k|keep f|force r|recursive t|test l|list " +
			"v|verbose q|quiet n|no-name S|suffix:" + levelSpec)
		if err != nil {
			return err
		}
		for _, name := range implied {
			opts.List = append(opts.List, proc.Option{Name: name})
		}
		g := &gzipper{pump: newPump(p), opts: opts, suffix: cmp.Or(opts.Value("S", ""), ".gz"), decodes: opts.Has("d", "t", "l")}
		if len(opts.Operands) == 0 {
			opts.Operands = []string{"-"}
		}
		for _, name := range opts.Operands {
			g.operand(name)
		}
		if g.listed > 1 {
			g.printRow(g.packed, g.plain, g.net, "(totals)")
		}
		if g.skipped && !p.Warned() {
			return proc.Exit(2)
		}
		return nil
	}
}

func (g *gzipper) skip(format string, args ...any) {
	if g.skipped = true; !g.opts.Has("q") {
		g.Eprintf("gzip: "+format+"\n", args...)
	}
}

func (g *gzipper) check(name string, err error) {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("unexpected end of file")
	}
	if err != nil {
		g.Warnf("%s: %w", name, err)
	}
}

func (g *gzipper) operand(name string) {
	if name == "-" {
		g.check("stdin", g.stream(g.Stdin(), posix.Info{}, "stdout"))
		return
	}
	if _, err := g.Lstat(name); err != nil && g.decodes && !strings.HasSuffix(name, g.suffix) {
		name += g.suffix
	}
	walker := walk.Walker{Enter: func(e *walk.Entry) bool {
		if !e.IsDir() {
			g.check(e.Path, g.file(e))
		} else if !g.opts.Has("r") {
			g.skip("%s is a directory -- ignored", e.Path)
		}
		return g.opts.Has("r")
	}}
	if g.opts.Has("c", "t", "l", "f") {
		walker.Links = walk.FollowAll
	}
	g.check(name, walker.Walk(g.Proc, name))
}

func (g *gzipper) plainName(name string) (plain string, isPacked bool) {
	if base, ok := strings.CutSuffix(name, ".tgz"); ok {
		return base + ".tar", true
	}
	return strings.CutSuffix(name, g.suffix)
}

func (g *gzipper) file(e *walk.Entry) error {
	input, err := g.Open(e.Path)
	if err != nil {
		return err
	}
	defer input.Close()
	plain, isPacked := g.plainName(e.Path)
	switch {
	case e.Depth > 0 && isPacked != g.decodes:
	case g.opts.Has("c", "t", "l"):
		return g.stream(input, e.Info, plain)
	case e.IsLink():
		return posix.ErrLoop
	case !e.Mode.IsRegular():
		g.skip("%s is not a directory or a regular file - ignored", e.Path)
	case g.decodes && !isPacked:
		g.skip("%s: unknown suffix -- ignored", e.Path)
	case g.decodes:
		return g.replace(input, e, plain)
	case isPacked && !g.opts.Has("f"):
		g.Eprintf("gzip: %s already has %s suffix -- unchanged\n", e.Path, g.suffix)
	default:
		return g.replace(input, e, e.Path+g.suffix)
	}
	return nil
}

// stream handles an input that leaves no file behind.
func (g *gzipper) stream(input *proc.File, info posix.Info, plainName string) error {
	switch {
	case g.opts.Has("l"):
		return g.list(input, plainName)
	case g.opts.Has("t"):
		_, err := g.decode(io.Discard, input.Reader())
		if err == nil && g.opts.Has("v") {
			g.Eprintf("%s:\t OK\n", info.Name)
		}
		return err
	case g.decodes && g.opts.Has("f") && !startsWith(input.Reader(), gzipMagic):
		return g.copy(g.Stdout, input)
	}
	return g.convert(g.Stdout, input, info)
}

func (g *gzipper) replace(input *proc.File, e *walk.Entry, name string) error {
	if _, err := g.Lstat(name); err == nil && (!g.opts.Has("f") || g.Remove(name) != nil) {
		g.skip("%s already exists;\tnot overwritten", name)
		return nil
	}
	output, err := g.Create(name)
	if err != nil {
		return err
	}
	defer output.Close()
	buffered := bufio.NewWriterSize(output, len(g.buf))
	if err := cmp.Or(g.convert(buffered, input, e.Info), buffered.Flush()); err != nil {
		return cmp.Or(g.Remove(name), err)
	}
	outcome := "created"
	if !g.opts.Has("k") {
		outcome, err = "replaced with", g.Remove(e.Path)
	}
	if g.opts.Has("v") {
		g.Eprintf("%s:\t-- %s %s\n", e.Path, outcome, name)
	}
	return cmp.Or(err, g.Chmod(name, e.Mode), g.Chtime(name, e.ModTime))
}

func (g *gzipper) convert(to io.Writer, from *proc.File, info posix.Info) error {
	if g.decodes {
		_, err := g.decode(to, from.Reader())
		return err
	}
	encoder, err := gzip.NewWriterLevel(to, level(g.opts))
	if err != nil {
		return err
	}
	if encoder.OS = unixOS; !g.opts.Has("n") {
		encoder.ModTime = info.ModTime
		for _, b := range []byte(info.Name) {
			encoder.Name += string(rune(b)) // the encoder writes Latin-1, which gives these very bytes
		}
	}
	return cmp.Or(g.copy(encoder, from), encoder.Close())
}

// decode writes out each of the streams in from, and returns the last one's header.
func (g *gzipper) decode(to io.Writer, from *bufio.Reader) (gzip.Header, error) {
	var decoder gzip.Reader
	if _, err := from.Peek(1); err != nil {
		return decoder.Header, io.ErrUnexpectedEOF
	} else if !startsWith(from, gzipMagic) {
		return decoder.Header, errNotGzip
	}
	for startsWith(from, gzipMagic) {
		if err := decoder.Reset(from); err != nil {
			return decoder.Header, err
		}
		decoder.Multistream(false)
		if err := g.copy(to, &decoder); err != nil {
			return decoder.Header, fmt.Errorf("invalid compressed data: %w", err)
		}
	}
	if next, err := from.Peek(1); err == nil && next[0] != 0 {
		g.skip("decompression OK, trailing garbage ignored")
	}
	return decoder.Header, nil
}

func (g *gzipper) list(input io.Reader, name string) error {
	const framing = 18
	packed, plain := &counter{Reader: input}, &counter{Writer: io.Discard}
	header, err := g.decode(plain, bufio.NewReader(packed))
	if err != nil {
		return err
	}
	net := packed.n - framing
	if header.Name != "" {
		net -= int64(len(header.Name) + 1)
	}
	if g.listed++; g.listed == 1 && !g.opts.Has("q") {
		g.Stdout.Printf("%19s %19s  ratio uncompressed_name\n", "compressed", "uncompressed")
	}
	g.printRow(packed.n, plain.n, net, name)
	g.packed, g.plain, g.net = g.packed+packed.n, g.plain+plain.n, g.net+net
	return nil
}

func (g *gzipper) printRow(packed, plain, net int64, name string) {
	g.Stdout.Printf("%19d %19d %5.1f%% %s\n", packed, plain, percentSaved(plain, net), name)
}

func percentSaved(plain, packed int64) float64 {
	if plain == 0 {
		return 0
	}
	return 100 * float64(plain-packed) / float64(plain)
}
