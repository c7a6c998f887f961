package attr

import (
	"fmt"
	"strings"

	"skillslate/sandbox/wasm/guest/cformat"
)

// A Field is one piece of a format of stat or of find -printf: plain text, then a directive unless Name is empty.
type Field struct {
	Text []byte
	Spec cformat.Spec
	Name string
}

// ParseLayout splits a format into fields. A directive is one of the letters in single,
// or one of those in double with the letter after it.
func ParseLayout(format string, escapes bool, single, double string) ([]Field, error) {
	var fields []Field
	var field Field
	for format != "" {
		length := 1
		switch {
		case format[0] == '\\' && escapes:
			field.Text, length = cformat.AppendEscape(field.Text, format, cformat.Format)
		case strings.HasPrefix(format, "%%"):
			field.Text, length = append(field.Text, '%'), 2
		case format[0] == '%':
			var err error
			if length, err = field.parseDirective(format, single, double); err != nil {
				return nil, err
			}
			fields, field = append(fields, field), Field{}
		default:
			field.Text = append(field.Text, format[0])
		}
		format = format[length:]
	}
	return append(fields, field), nil
}

func (f *Field) parseDirective(format, single, double string) (length int, err error) {
	rest := strings.TrimLeft(format[1:], "-+ #'.0123456789")
	flags := format[:len(format)-len(rest)]
	switch {
	case len(rest) > 0 && strings.IndexByte(single, rest[0]) >= 0:
		f.Name = rest[:1]
	case len(rest) > 1 && strings.IndexByte(double, rest[0]) >= 0:
		f.Name = rest[:2]
	default:
		return 0, fmt.Errorf("unsupported format directive '%s'", flags+rest[:min(len(rest), 1)])
	}
	// The letters mean other things to printf, so it sees only the flags.
	if f.Spec, length, err = cformat.Parse(flags + "d"); err == nil && length != len(flags)+1 {
		err = fmt.Errorf("invalid format directive '%s'", flags+f.Name)
	}
	return len(flags) + len(f.Name), err
}
