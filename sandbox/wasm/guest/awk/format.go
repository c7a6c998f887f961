package awk

import (
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/cformat"
)

func (m *machine) appendValue(dst []byte, v value, format *cell) []byte {
	if v.kind == numberKind {
		return m.appendNumber(dst, v.n, format)
	}
	return append(dst, v.s...)
}

// appendFormat is printf. What is not a conversion is copied as it stands.
func (m *machine) appendFormat(dst []byte, format string, args []value) []byte {
	next := func() value {
		if len(args) == 0 {
			m.failf("not enough arguments to satisfy format string `%s'", format)
		}
		arg := args[0]
		args = args[1:]
		return arg
	}
	for rest := format; ; {
		percent := strings.IndexByte(rest, '%')
		if percent < 0 {
			return append(dst, rest...)
		}
		dst, rest = append(dst, rest[:percent]...), rest[percent:]
		spec, length, err := cformat.Parse(rest)
		switch {
		case errors.Is(err, cformat.ErrTooWide):
			m.check(err)
		case err != nil:
			return append(dst, rest...)
		case spec.Verb == '%':
			dst = append(dst, '%')
		case strings.IndexByte("cdiouxXeEfFgGs", spec.Verb) >= 0:
			if spec.StarWidth {
				m.check(spec.SetWidth(int64(toInt(next().number()))))
			}
			if spec.StarPrecision {
				m.check(spec.SetPrecision(int64(toInt(next().number()))))
			}
			dst = m.appendConversion(dst, spec, next())
		case strings.IndexByte("$aA", spec.Verb) >= 0:
			m.failf("the conversion `%s' is not supported", rest[:length])
		default:
			dst = append(dst, rest[:length]...)
		}
		rest = rest[length:]
	}
}

func (m *machine) check(err error) {
	if err != nil {
		m.failf("%v", err)
	}
}

func (m *machine) appendConversion(dst []byte, spec cformat.Spec, v value) []byte {
	switch spec.Verb {
	case 's':
		return spec.AppendRunes(dst, m.toString(v))
	case 'c':
		spec.Precision = -1
		return spec.AppendRunes(dst, character(v))
	}
	switch n := v.number(); {
	case math.IsNaN(n) || math.IsInf(n, 0):
		return m.appendNumber(dst, n, m.convfmt)
	case strings.IndexByte("eEfFgG", spec.Verb) >= 0:
		return spec.AppendFloat(dst, n)
	case n >= -1<<63 && n < 1<<63:
		return spec.AppendInt(dst, int64(n))
	case n > 0 && n < 1<<64 && spec.Verb != 'd' && spec.Verb != 'i':
		return spec.AppendInt(dst, int64(uint64(n)))
	default:
		spec.Verb, spec.Precision = 'f', 0
		return spec.AppendFloat(dst, n)
	}
}

// character is what %c prints: the character with a number's code, or a string's first.
func character(v value) string {
	if n, ok := v.numeric(); ok {
		return string(rune(toInt(n)))
	}
	if v.s == "" {
		return "\x00"
	}
	_, size := utf8.DecodeRuneInString(v.s)
	return v.s[:size]
}
