package jq

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/itchyny/gojq"
)

// An encoder writes JSON as jq does.
type encoder struct {
	keys   func(object) []string
	indent string // none puts a value on one line
	ascii  bool
}

func (e *encoder) append(out []byte, v any, depth int) []byte {
	if depth > maxDepth {
		return append(out, "<skipped: too deep>"...)
	}
	switch v := v.(type) {
	case nil:
		return append(out, "null"...)
	case bool:
		return strconv.AppendBool(out, v)
	case int:
		return strconv.AppendInt(out, int64(v), 10)
	case float64:
		return appendFloat(out, v)
	case string:
		return e.appendString(out, v)
	case []any:
		out = append(out, '[')
		for i, item := range v {
			out = e.append(e.beginItem(out, i, depth), item, depth+1)
		}
		return e.end(out, len(v), depth, ']')
	case object:
		out = append(out, '{')
		for i, key := range e.keys(v) {
			out = append(e.appendString(e.beginItem(out, i, depth), key), ':')
			if e.indent != "" {
				out = append(out, ' ')
			}
			out = e.append(out, v[key], depth+1)
		}
		return e.end(out, len(v), depth, '}')
	case json.Number:
		if f, _ := gojq.ToFloat64(v); !isInteger(string(v)) {
			return appendFloat(out, f)
		}
	}
	return fmt.Append(out, v) // an integer of any size
}

func (e *encoder) beginItem(out []byte, index, depth int) []byte {
	if index > 0 {
		out = append(out, ',')
	}
	return e.newline(out, depth+1)
}

func (e *encoder) end(out []byte, count, depth int, bracket byte) []byte {
	if count > 0 {
		out = e.newline(out, depth)
	}
	return append(out, bracket)
}

func (e *encoder) newline(out []byte, depth int) []byte {
	if e.indent != "" {
		out = append(out, '\n')
		for range depth {
			out = append(out, e.indent...)
		}
	}
	return out
}

// appendFloat writes the shortest digits, with an exponent below 0.0001 or in place of over 15 zeros.
func appendFloat(out []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(out, "null"...)
	}
	f = min(max(f, -math.MaxFloat64), math.MaxFloat64)
	size, format := math.Abs(f), byte('f')
	if size != 0 && size < 1e-4 {
		format = 'e'
	} else if size >= 1e16 {
		plain := strconv.AppendFloat(nil, f, 'f', -1, 64)
		if len(plain)-len(bytes.TrimRight(plain, "0")) > 15 {
			format = 'e'
		}
	}
	return strconv.AppendFloat(out, f, format, -1, 64)
}

func (e *encoder) appendString(out []byte, s string) []byte {
	out = append(out, '"')
	plain := 0
	for plain < len(s) && ' ' <= s[plain] && s[plain] <= '~' && s[plain] != '"' && s[plain] != '\\' {
		plain++
	}
	out = append(out, s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case '\b' <= r && r <= '\r' && r != '\v':
			out = append(out, '\\', "btnvfr"[r-'\b'])
		case r < ' ' || r == 0x7f || r >= utf8.RuneSelf && e.ascii:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
