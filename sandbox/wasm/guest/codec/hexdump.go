package codec

import (
	"bytes"
	"cmp"
	"io"

	"skillslate/sandbox/wasm/guest/proc"
)

const hexdumpRow = 16

func hexdump(p *proc.Proc) error {
	opts, err := p.Parse("C|canonical v|no-squeezing n|length: s|skip:")
	if err = cmp.Or(err, opts.CheckOperands(0, 1)); err != nil {
		return err
	}
	length, lengthErr := sizeOption(opts, "n", unlimited)
	skip, skipErr := sizeOption(opts, "s", 0)
	if err := cmp.Or(lengthErr, skipErr); err != nil {
		return err
	}
	file, err := p.OpenInput(opts.Files()[0])
	if err != nil {
		return err
	}
	defer file.Close()
	offset, err := io.Copy(io.Discard, io.LimitReader(file, skip))
	if err != nil {
		return err
	}
	appendRow, digits := appendWords, 7
	if opts.Has("C") {
		appendRow, digits = appendCanonical, 8
	}
	var line, previous []byte
	squeezes, starred := !opts.Has("v"), false
	err = eachRow(io.LimitReader(file, length), hexdumpRow, func(row []byte) {
		p.Checkpoint()
		repeats := squeezes && bytes.Equal(row, previous)
		if !repeats {
			line = append(appendRow(appendPadded(line[:0], uint64(offset), 16, digits), row), '\n')
			p.Stdout.Bytes(line)
		} else if !starred {
			p.Stdout.Print("*\n")
		}
		previous, starred, offset = append(previous[:0], row...), repeats, offset+int64(len(row))
	})
	if offset > 0 {
		p.Stdout.Printf("%0*x\n", digits, offset)
	}
	return err
}

// appendWords appends row as little-endian pairs of bytes.
func appendWords(dst, row []byte) []byte {
	end := len(dst) + hexdumpRow/2*len(" 0000")
	for i := 0; i < len(row); i += 2 {
		word := uint64(row[i])
		if i+1 < len(row) {
			word |= uint64(row[i+1]) << 8
		}
		dst = appendPadded(append(dst, ' '), word, 16, 4)
	}
	return appendRepeated(dst, ' ', end-len(dst))
}

func appendCanonical(dst, row []byte) []byte {
	end := len(dst) + hexdumpRow*len(" 00") + 4
	for i, c := range row {
		if i%8 == 0 {
			dst = append(dst, ' ')
		}
		dst = appendPadded(append(dst, ' '), uint64(c), 16, 2)
	}
	return append(appendPrintable(append(appendRepeated(dst, ' ', end-len(dst)), '|'), row), '|')
}
