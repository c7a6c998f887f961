package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// radixes give the base and width of an offset.
var radixes = map[string]struct{ base, width int }{"o": {8, 7}, "d": {10, 7}, "x": {16, 6}}

var odShorthands = map[string]string{
	"a": "a", "b": "o1", "c": "c", "d": "u2", "h": "x2", "i": "d4", "l": "d8", "o": "o2", "s": "d2", "x": "x2",
}

// odSizes name the sizes of a number twice over: in bytes, and by C's types.
const odSizes = "1248CSIL"

// odWidths are those of each kind of number, by size.
var odWidths = map[byte][4]int{'d': {4, 6, 11, 20}, 'u': {3, 5, 10, 20}, 'o': {3, 6, 11, 22}, 'x': {2, 4, 8, 16}}

// An odFormat shows each size bytes as a cell.
type odFormat struct {
	kind        byte
	size, width int
	withText    bool
}

type dumper struct {
	out       *proc.Output
	formats   []odFormat
	radix     string
	rowBytes  int
	rowWidth  int // that of the widest format, to which the others are spread
	bigEndian bool
	line      []byte
}

func od(p *proc.Proc) error {
	opts, err := p.Parse("A|address-radix: t|format: j|skip-bytes: N|read-bytes: v|output-duplicates w|width:: endian: a b c d h i l o s x")
	if err != nil {
		return err
	}
	d, err := newDumper(p.Stdout, opts)
	offset, skipErr := sizeOption(opts, "j", 0)
	limit, limitErr := sizeOption(opts, "N", unlimited)
	if err := cmp.Or(err, skipErr, limitErr); err != nil {
		return err
	}
	var files []io.Reader
	for _, name := range opts.Files() {
		file, err := p.OpenInput(name)
		if err != nil {
			p.Warn(err)
			continue
		}
		defer file.Close()
		files = append(files, file)
	}
	if files == nil {
		return nil
	}
	source := io.MultiReader(files...)
	if _, err := io.CopyN(io.Discard, source, offset); err != nil {
		return errors.New("cannot skip past end of combined input")
	}
	return d.dump(p, io.LimitReader(source, limit), offset, !opts.Has("v"))
}

func newDumper(out *proc.Output, opts proc.Options) (*dumper, error) {
	endian := opts.Value("endian", "little")
	d := &dumper{out: out, radix: opts.Value("A", "o"), bigEndian: endian == "big"}
	if !d.bigEndian && endian != "little" {
		return nil, fmt.Errorf("invalid argument ‘%s’ for ‘--endian’", endian)
	}
	if _, known := radixes[d.radix]; !known && d.radix != "n" {
		return nil, fmt.Errorf("invalid output address radix '%s'", d.radix)
	}
	types := ""
	for _, option := range opts.List {
		if types += odShorthands[option.Name]; option.Name == "t" {
			types += option.Value
		}
	}
	var err error
	if d.formats, err = parseOdFormats(cmp.Or(types, "o2")); err != nil {
		return nil, err
	}
	if d.rowBytes = 32; opts.Value("w", "16") != "" {
		if d.rowBytes, err = opts.Int("w", 16, 1, 1<<20); err != nil {
			return nil, err
		}
	}
	for _, f := range d.formats {
		if d.rowBytes%f.size != 0 {
			return nil, fmt.Errorf("invalid width %d", d.rowBytes)
		}
		d.rowWidth = max(d.rowWidth, (f.width+1)*d.rowBytes/f.size)
	}
	return d, nil
}

func parseOdFormats(types string) ([]odFormat, error) {
	var formats []odFormat
	for rest := types; rest != ""; {
		f := odFormat{kind: rest[0], size: 1, width: 3}
		rest = rest[1:]
		if widths, numeric := odWidths[f.kind]; numeric {
			power := 2
			if strings.IndexAny(rest, odSizes) == 0 {
				power, rest = strings.IndexByte(odSizes, rest[0])%4, rest[1:]
			}
			f.size, f.width = 1<<power, widths[power]
		} else if f.kind != 'a' && f.kind != 'c' {
			return nil, fmt.Errorf("invalid or unsupported type string ‘%s’", types)
		}
		rest, f.withText = strings.CutPrefix(rest, "z")
		formats = append(formats, f)
	}
	return formats, nil
}

func (d *dumper) dump(p *proc.Proc, source io.Reader, offset int64, elideRepeats bool) error {
	var previous []byte
	elided := false
	err := eachRow(source, d.rowBytes, func(row []byte) {
		repeated := elideRepeats && bytes.Equal(row, previous)
		if !repeated {
			d.writeRow(row, offset)
		} else if p.Checkpoint(); !elided {
			d.out.Print("*\n")
		}
		previous, elided, offset = append(previous[:0], row...), repeated, offset+int64(len(row))
	})
	if d.radix != "n" {
		d.out.Bytes(append(d.appendOffset(nil, offset), '\n'))
	}
	return err
}

func (d *dumper) appendOffset(dst []byte, offset int64) []byte {
	if radix, ok := radixes[d.radix]; ok {
		return appendPadded(dst, uint64(offset), radix.base, radix.width)
	}
	return dst
}

func (d *dumper) writeRow(row []byte, offset int64) {
	var buf [24]byte
	for i, f := range d.formats {
		line := d.appendOffset(d.line[:0], offset)
		margin := len(line)
		if i > 0 {
			line = appendRepeated(line[:0], ' ', margin)
		}
		for at := 0; at < len(row); at += f.size {
			cell := f.appendCell(buf[:0], d.value(row[at:], f.size))
			end := margin + d.rowWidth - d.rowWidth*(d.rowBytes-at-f.size)/d.rowBytes
			line = append(appendRepeated(line, ' ', end-len(line)-len(cell)), cell...)
		}
		if f.withText {
			line = append(appendRepeated(line, ' ', margin+d.rowWidth-len(line)), "  >"...)
			line = append(appendPrintable(line, row), '<')
		}
		d.line = line
		d.out.Bytes(line)
		d.out.Byte('\n')
	}
}

// value reads a number of size bytes, with zeros for any that data lacks.
func (d *dumper) value(data []byte, size int) uint64 {
	var word [8]byte
	copy(word[:size], data)
	if d.bigEndian {
		return binary.BigEndian.Uint64(word[:]) >> (64 - 8*size)
	}
	return binary.LittleEndian.Uint64(word[:])
}

func (f odFormat) appendCell(dst []byte, value uint64) []byte {
	switch c := byte(value); f.kind {
	case 'a':
		return appendCharName(dst, c&0x7f)
	case 'c':
		if i := strings.IndexByte("\x00\a\b\f\n\r\t\v", c); i >= 0 {
			return append(dst, '\\', "0abfnrtv"[i])
		} else if isPrint(c) {
			return append(dst, c)
		}
	case 'd':
		unused := 64 - 8*f.size
		return strconv.AppendInt(dst, int64(value<<unused)>>unused, 10)
	case 'u':
		return strconv.AppendUint(dst, value, 10)
	case 'x':
		return appendPadded(dst, value, 16, f.width)
	}
	return appendPadded(dst, value, 8, f.width)
}

func appendCharName(dst []byte, c byte) []byte {
	const names = "nulsohstxetxeotenqackbel bs ht nl vt ff cr so sidledc1dc2dc3dc4naksynetbcan emsubesc fs gs rs us sp"
	switch {
	case c <= ' ':
		return append(dst, names[3*c:3*c+3]...)
	case c == 0x7f:
		return append(dst, "del"...)
	}
	return append(dst, c)
}
