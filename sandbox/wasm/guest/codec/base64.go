package codec

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"math"

	"skillslate/sandbox/wasm/guest/proc"
)

func base64Command(p *proc.Proc) error {
	opts, err := p.Parse("d|decode i|ignore-garbage w|wrap:")
	if err != nil {
		return err
	}
	width, err := opts.Int("w", 76, 0, math.MaxInt)
	if err := cmp.Or(err, opts.CheckOperands(0, 1)); err != nil {
		return err
	}
	for _, file := range p.Inputs(opts.Operands) {
		if opts.Has("d") {
			err = decodeBase64(p.Stdout, file, opts.Has("i"))
		} else {
			err = encodeBase64(p.Stdout, file, width)
		}
	}
	return err
}

func encodeBase64(out *proc.Output, file *proc.File, width int) error {
	var encoded []byte
	column := 0
	err := eachRow(file, 3<<10, func(row []byte) {
		encoded = base64.StdEncoding.AppendEncode(encoded[:0], row)
		rest := encoded
		for width > 0 && len(rest) >= width-column {
			out.Bytes(rest[:width-column])
			out.Byte('\n')
			rest, column = rest[width-column:], 0
		}
		out.Bytes(rest)
		column += len(rest)
	})
	if width > 0 && column > 0 {
		out.Byte('\n')
	}
	return err
}

func isBase64(c byte) bool { return (c|0x20)-'a' < 26 || c-'/' < 11 || c == '+' }

// decodeBase64 writes all that comes before a fault, as scripts that decode unpadded tokens rely on.
func decodeBase64(out *proc.Output, file *proc.File, skipGarbage bool) error {
	invalid := errors.New("invalid input")
	var pending, decoded []byte
	flush := func(length int) {
		// The one fault that is left, a lone last digit, stands for no byte.
		decoded, _ = base64.RawStdEncoding.AppendDecode(decoded[:0], bytes.TrimRight(pending[:length], "="))
		out.Bytes(decoded)
		pending = append(pending[:0], pending[length:]...)
	}
	for chunk := range file.Chunks() {
		for _, c := range chunk {
			padded := len(pending) > 0 && pending[len(pending)-1] == '='
			switch digit := isBase64(c); {
			case digit && !padded:
				pending = append(pending, c)
			case c == '=' && len(pending)%4 >= 2:
				if pending = append(pending, c); len(pending)%4 == 0 {
					flush(len(pending))
				}
			case digit || c == '=' || c != '\n' && !skipGarbage:
				flush(len(pending))
				return invalid
			}
		}
		flush(len(pending) &^ 3)
	}
	if len(pending) > 0 {
		flush(len(pending))
		return invalid
	}
	return nil
}
