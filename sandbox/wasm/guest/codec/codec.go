// Package codec has the commands that encode, digest and dump bytes.
package codec

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"io"
	"math"
	"strconv"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/units"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{
	"base64": base64Command, "cksum": cksum, "iconv": iconv, "od": od, "strings": printableStrings, "xxd": xxd,
	"hexdump":   hexdump,
	"md5sum":    digest{"MD5", md5.New}.run,
	"sha1sum":   digest{"SHA1", sha1.New}.run,
	"sha256sum": digest{"SHA256", sha256.New}.run,
	"sha512sum": digest{"SHA512", sha512.New}.run,
}

const unlimited = math.MaxInt64

func isPrint(c byte) bool { return c >= ' ' && c <= '~' }

// sizeOption reads a count of bytes, written as in C or with a unit.
func sizeOption(opts proc.Options, name string, fallback int64) (int64, error) {
	if !opts.Has(name) {
		return fallback, nil
	}
	value := opts.Value(name, "")
	if n, ok := units.ParseOffset(value); ok {
		return n, nil
	}
	return 0, fmt.Errorf("invalid -%s argument '%s'", name, value)
}

// eachRow calls use with the bytes of source, size at a time but for the last.
func eachRow(source io.Reader, size int, use func(row []byte)) error {
	row := make([]byte, size)
	for {
		n, err := io.ReadFull(source, row)
		if n > 0 {
			use(row[:n])
		}
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// appendPadded appends n in a base, with zeros before it up to width.
func appendPadded(dst []byte, n uint64, base, width int) []byte {
	var buf [64]byte
	digits := strconv.AppendUint(buf[:0], n, base)
	return append(appendRepeated(dst, '0', width-len(digits)), digits...)
}

func appendRepeated(dst []byte, c byte, count int) []byte {
	for range count {
		dst = append(dst, c)
	}
	return dst
}

// appendPrintable appends row with a dot for each byte that does not print.
func appendPrintable(dst, row []byte) []byte {
	for _, c := range row {
		if !isPrint(c) {
			c = '.'
		}
		dst = append(dst, c)
	}
	return dst
}

func printableStrings(p *proc.Proc) error {
	opts, err := p.Parse("a|all n|bytes: t|radix:")
	if err != nil {
		return err
	}
	least, err := opts.Int("n", 4, 1, math.MaxInt32)
	if err != nil {
		return err
	}
	radix := opts.Value("t", "")
	if _, known := radixes[radix]; !known && opts.Has("t") {
		return fmt.Errorf("invalid radix: %s", radix)
	}
	for _, file := range p.Inputs(opts.Operands) {
		var run []byte
		offset := 0
		endRun := func() {
			if len(run) >= least {
				if radix != "" {
					p.Stdout.Printf("%7"+radix+" ", offset-len(run))
				}
				p.Stdout.Bytes(append(run, '\n'))
			}
			run = run[:0]
		}
		for chunk := range file.Chunks() {
			for _, c := range chunk {
				if isPrint(c) || c == '\t' {
					run = append(run, c)
				} else if len(run) > 0 {
					endRun()
				}
				offset++
			}
		}
		endRun()
	}
	return nil
}
