package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// maxGap bounds the zeros that one line of a dump can put in a stream.
const maxGap = 1 << 20

type hexLayout struct {
	columns, group int
	plain, inBits  bool
	digits         string
}

func xxd(p *proc.Proc) error {
	p.Args = slices.Clone(p.Args)
	for i, arg := range p.Args {
		if slices.Contains([]string{"-ps", "-plain", "-revert", "-len", "-cols", "-seek", "-bits"}, arg) {
			p.Args[i] = arg[:2]
		}
	}
	opts, err := p.Parse("b c: g: l: p r s: u")
	if err != nil {
		return err
	}
	if err := opts.CheckOperands(0, 2); err != nil {
		return err
	}
	file, err := p.OpenInput(opts.Files()[0])
	if err != nil {
		return proc.WithStatus(2, err)
	}
	defer file.Close()
	target := &hexTarget{Output: p.Stdout}
	if len(opts.Operands) == 2 && opts.Operands[1] != "-" {
		closeTarget, err := target.open(p, opts.Operands[1], opts.Has("r"))
		if err != nil {
			return proc.WithStatus(3, fmt.Errorf("%s: %w", opts.Operands[1], err))
		}
		defer closeTarget()
	}
	switch {
	case !opts.Has("r"):
		err = dumpHex(target.Output, file, opts)
	case opts.Has("b", "s"):
		err = errors.New("cannot revert this type of hexdump")
	case opts.Has("p"):
		revertPlain(target.Output, file)
	default:
		err = revertDump(target, file)
	}
	target.Flush()
	return proc.WithStatus(2, cmp.Or(err, file.Err()))
}

// A hexTarget is where xxd writes.
type hexTarget struct {
	*proc.Output
	seekTo func(offset int64) error // nil for a stream
}

// open keeps what a file holds if it is to be patched, as -r does.
func (t *hexTarget) open(p *proc.Proc, name string, patches bool) (closeFile func(), err error) {
	if info, err := p.Stat(name); patches && (err != nil || info.Mode.IsRegular()) {
		file, err := p.OpenDescriptor(name, posix.Write|posix.Create, 0o666)
		t.Output, t.seekTo = p.NewOutput(file), file.SeekTo
		return file.Close, err
	}
	file, err := p.Create(name)
	t.Output = p.NewOutput(file)
	return file.Close, err
}

// move goes from one offset to another. A stream can only go forward, over zeros.
func (t *hexTarget) move(from, to int64) error {
	switch {
	case from == to:
	case t.seekTo != nil:
		t.Flush()
		return t.seekTo(to)
	case to < from || to-from > maxGap:
		return errors.New("cannot seek")
	default:
		t.Bytes(make([]byte, to-from))
	}
	return nil
}

func newHexLayout(opts proc.Options) (hexLayout, error) {
	h := hexLayout{columns: 16, group: 2, plain: opts.Has("p"), inBits: opts.Has("b"), digits: "0123456789abcdef"}
	if opts.Has("u") {
		h.digits = strings.ToUpper(h.digits)
	}
	if h.plain {
		h.columns = 30
	} else if h.inBits {
		h.columns, h.group = 6, 1
	}
	columns, columnsErr := opts.Int("c", h.columns, 0, 1<<24)
	group, groupErr := opts.Int("g", h.group, 0, 1<<24)
	if columns > 0 || h.plain { // a plain dump with no columns is one line
		h.columns = columns
	}
	h.group = cmp.Or(group, h.columns)
	return h, cmp.Or(columnsErr, groupErr)
}

// startOffset reads -s, where a negative offset counts from the end of the file.
func startOffset(file *proc.File, opts proc.Options) (int64, error) {
	back, err := strconv.ParseInt(opts.Value("s", "0"), 0, 64)
	if err != nil || back >= 0 {
		return sizeOption(opts, "s", 0)
	}
	info, err := file.Stat()
	if err != nil || info.Size+back < 0 {
		return 0, errors.New("cannot seek")
	}
	return info.Size + back, nil
}

func dumpHex(out *proc.Output, file *proc.File, opts proc.Options) error {
	h, err := newHexLayout(opts)
	offset, skipErr := startOffset(file, opts)
	limit, limitErr := sizeOption(opts, "l", unlimited)
	if err := cmp.Or(err, skipErr, limitErr); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, file, offset); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var line []byte
	err = eachRow(io.LimitReader(file, limit), cmp.Or(h.columns, 1024), func(row []byte) {
		line = h.appendRow(line[:0], row, offset)
		out.Bytes(line)
		offset += int64(len(row))
	})
	if h.columns == 0 {
		out.Byte('\n')
	}
	return err
}

func (h hexLayout) appendRow(line, row []byte, offset int64) []byte {
	if h.plain {
		for _, c := range row {
			line = append(line, h.digits[c>>4], h.digits[c&15])
		}
		return appendRepeated(line, '\n', min(h.columns, 1))
	}
	line = append(appendPadded(line, uint64(offset), 16, 8), ':')
	for i := range h.columns {
		if i%h.group == 0 {
			line = append(line, ' ')
		}
		switch {
		case i >= len(row) && h.inBits:
			line = appendRepeated(line, ' ', 8)
		case i >= len(row):
			line = appendRepeated(line, ' ', 2)
		case h.inBits:
			line = appendPadded(line, uint64(row[i]), 2, 8)
		default:
			line = append(line, h.digits[row[i]>>4], h.digits[row[i]&15])
		}
	}
	return append(appendPrintable(append(line, "  "...), row), '\n')
}

// A hexReader pairs digits into bytes. Anything but white space between two digits drops the first.
type hexReader struct {
	high    byte
	hasHigh bool
}

func (r *hexReader) appendBytes(dst, text []byte) []byte {
	for _, c := range text {
		digit := c - '0'
		if letter := (c | 0x20) - 'a'; letter < 6 {
			digit = 10 + letter
		} else if digit > 9 {
			r.hasHigh = r.hasHigh && c <= ' '
			continue
		}
		if r.hasHigh {
			dst = append(dst, r.high<<4|digit)
		}
		r.high, r.hasHigh = digit, !r.hasHigh
	}
	return dst
}

func revertPlain(out *proc.Output, file *proc.File) {
	var reader hexReader
	for chunk := range file.Chunks() {
		out.Bytes(reader.appendBytes(chunk[:0], chunk))
	}
}

func revertDump(out *hexTarget, file *proc.File) error {
	written := int64(0)
	for line := range file.Lines('\n') {
		address, rest, _ := bytes.Cut(line, []byte{':'})
		offset, err := strconv.ParseInt(string(bytes.TrimSpace(address)), 16, 64)
		if err != nil || len(rest) == 0 {
			continue
		}
		if err := out.move(written, offset); err != nil {
			return err
		}
		digits, _, _ := bytes.Cut(bytes.TrimLeft(rest, " "), []byte("  "))
		data := new(hexReader).appendBytes(nil, digits)
		out.Bytes(data)
		written = offset + int64(len(data))
	}
	return nil
}
