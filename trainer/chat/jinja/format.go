package jinja

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// str is Python's str, with an undefined value as nothing.
func (r *run) str(v any) string {
	if text, ok := asString(v); ok || is[undefined](v) {
		return text
	}
	return r.capture(func() { r.repr(v) })
}

// repr writes v as Python's repr does.
func (r *run) repr(v any) {
	r.enter()
	defer r.leave()
	switch v := v.(type) {
	case nil:
		r.write("None")
	case bool:
		r.write(map[bool]string{true: "True", false: "False"}[v])
	case int, bigInt:
		r.write(fmt.Sprint(v))
	case float64:
		r.write(formatFloat(v))
	case string:
		r.reprString(v)
	case []any:
		r.reprItems("[", v, "]", r.repr)
	case tuple:
		if len(v) == 1 {
			r.reprItems("(", v, ",)", r.repr)
		} else {
			r.reprItems("(", v, ")", r.repr)
		}
	case *Dict:
		r.reprItems("{", stringList(v.keys), "}", func(key any) {
			r.repr(key)
			r.write(": ")
			r.repr(v.Get(key.(string)))
		})
	default:
		fail("cannot print %s", describe(v))
	}
}

func (r *run) reprItems(opener string, items []any, closer string, write func(any)) {
	r.write(opener)
	for i, item := range items {
		if i > 0 {
			r.write(", ")
		}
		write(item)
	}
	r.write(closer)
}

var shortEscapes = map[rune]string{'\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// writeQuoted writes text in quotes, with longEscape for each character that is not plain and has no short escape.
func (r *run) writeQuoted(text string, quote rune, plain func(rune) bool, longEscape func(rune) string) {
	r.spend(len(text), 1)
	r.out.WriteRune(quote)
	for _, char := range text {
		switch {
		case char == quote:
			r.write(`\` + string(quote))
		case char != '\\' && plain(char):
			r.out.WriteRune(char)
		case shortEscapes[char] != "":
			r.write(shortEscapes[char])
		default:
			r.write(longEscape(char))
		}
	}
	r.out.WriteRune(quote)
}

func (r *run) reprString(text string) {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	r.writeQuoted(text, quote, unicode.IsPrint, func(char rune) string {
		switch {
		case char <= 0xFF:
			return fmt.Sprintf(`\x%02x`, char)
		case char <= 0xFFFF:
			return fmt.Sprintf(`\u%04x`, char)
		}
		return fmt.Sprintf(`\U%08x`, char)
	})
}

func formatFloat(f float64) string {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		fail("cannot print %v", f)
	}
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
