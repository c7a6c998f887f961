// Package cformat has the conversions of C's printf, and the backslash escapes that go with them.
package cformat

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxWidth bounds a width or precision, and so the memory that one conversion takes.
const maxWidth = 16 << 20

// ErrTooWide is a width or precision beyond all reason.
var ErrTooWide = errors.New("width or precision is too large")

// A Spec is one conversion, such as %-8.2f.
type Spec struct {
	Left, Plus, Space, Alt, Zero bool // the flags - + space # 0
	StarWidth, StarPrecision     bool // the caller takes an argument for SetWidth or SetPrecision
	Width                        int
	Precision                    int // -1 if there is none
	Verb                         byte
}

// Parse reads the conversion at the start of format, which begins with '%', and returns its length.
// It skips size modifiers such as l, and leaves it to the caller to judge the verb.
func Parse(format string) (spec Spec, length int, err error) {
	rest := strings.TrimLeft(format[1:], "-+ #0'")
	for _, flag := range []byte(format[1 : len(format)-len(rest)]) {
		spec.Left = spec.Left || flag == '-'
		spec.Plus = spec.Plus || flag == '+'
		spec.Space = spec.Space || flag == ' '
		spec.Alt = spec.Alt || flag == '#'
		spec.Zero = spec.Zero || flag == '0'
	}
	spec.Width, spec.StarWidth, rest = cutCount(rest)
	spec.Precision = -1
	if after, ok := strings.CutPrefix(rest, "."); ok {
		spec.Precision, spec.StarPrecision, rest = cutCount(after)
	}
	if max(spec.Width, spec.Precision) > maxWidth {
		return spec, 0, ErrTooWide
	}
	if rest = strings.TrimLeft(rest, "hlLjzt"); rest == "" {
		return spec, 0, fmt.Errorf("`%s': missing format character", format)
	}
	spec.Verb = rest[0]
	return spec, len(format) - len(rest) + 1, nil
}

func cutCount(s string) (count int, star bool, rest string) {
	if rest, star = strings.CutPrefix(s, "*"); star {
		return 0, true, rest
	}
	for ; s != "" && '0' <= s[0] && s[0] <= '9'; s = s[1:] {
		count = min(count*10+int(s[0]-'0'), maxWidth+1)
	}
	return count, false, s
}

// SetWidth applies the argument of a * width, where a negative one aligns to the left.
func (s *Spec) SetWidth(width int64) error {
	if width < -maxWidth || width > maxWidth {
		return ErrTooWide
	}
	s.Left, s.Width = s.Left || width < 0, int(max(width, -width))
	return nil
}

// SetPrecision applies the argument of a * precision, where a negative one means none.
func (s *Spec) SetPrecision(precision int64) error {
	if precision > maxWidth {
		return ErrTooWide
	}
	s.Precision = int(max(precision, -1))
	return nil
}

// AppendString appends text as %s does, counting bytes.
func (s Spec) AppendString(dst []byte, text string) []byte {
	if s.Precision >= 0 && s.Precision < len(text) {
		text = text[:s.Precision]
	}
	return s.appendPadded(dst, text, len(text))
}

// AppendRunes is AppendString counting characters, as gawk does.
func (s Spec) AppendRunes(dst []byte, text string) []byte {
	if s.Precision < 0 && s.Width == 0 {
		return append(dst, text...)
	}
	count := 0
	for i := range text {
		if count == s.Precision {
			text = text[:i]
			break
		}
		count++
	}
	return s.appendPadded(dst, text, utf8.RuneCountInString(text))
}

func (s Spec) appendPadded(dst []byte, text string, width int) []byte {
	if s.Left {
		return appendFill(append(dst, text...), ' ', s.Width-width)
	}
	return append(appendFill(dst, ' ', s.Width-width), text...)
}

func appendFill(dst []byte, c byte, count int) []byte {
	for range count {
		dst = append(dst, c)
	}
	return dst
}

// appendNumber lays out a sign or base prefix, leading zeros and digits.
func (s Spec) appendNumber(dst []byte, prefix string, zeros int, digits []byte) []byte {
	padding := max(s.Width-len(prefix)-zeros-len(digits), 0)
	if s.Zero && !s.Left {
		zeros, padding = zeros+padding, 0
	}
	if !s.Left {
		dst, padding = appendFill(dst, ' ', padding), 0
	}
	dst = append(appendFill(append(dst, prefix...), '0', zeros), digits...)
	return appendFill(dst, ' ', padding)
}

func (s Spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.Plus:
		return "+"
	case s.Space:
		return " "
	}
	return ""
}

// AppendInt appends n by one of the verbs d i u o x X. All but the first two take it as unsigned.
func (s Spec) AppendInt(dst []byte, n int64) []byte {
	magnitude, base, prefix := uint64(n), 10, ""
	switch s.Verb {
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.Alt && n != 0 {
			prefix = "0" + string(rune(s.Verb))
		}
	case 'u':
	default:
		if prefix = s.sign(n < 0); n < 0 {
			magnitude = -magnitude
		}
	}
	var buf [24]byte
	digits := strconv.AppendUint(buf[:0], magnitude, base)
	if s.Verb == 'X' {
		digits = bytes.ToUpper(digits)
	}
	if n == 0 && s.Precision == 0 {
		digits = nil
	}
	zeros := max(s.Precision-len(digits), 0)
	if s.Verb == 'o' && s.Alt && (n != 0 || digits == nil) {
		zeros = max(zeros, 1)
	}
	s.Zero = s.Zero && s.Precision < 0
	return s.appendNumber(dst, prefix, zeros, digits)
}

// A Formatter appends the magnitude of a finite number as [strconv.AppendFloat] does, for the formats e and f.
type Formatter func(dst []byte, format byte, precision int) []byte

// AppendFloat appends x by one of the verbs f F e E g G.
func (s Spec) AppendFloat(dst []byte, x float64) []byte {
	if !math.IsInf(x, 0) && !math.IsNaN(x) {
		return s.AppendReal(dst, math.Signbit(x), func(dst []byte, format byte, precision int) []byte {
			return strconv.AppendFloat(dst, math.Abs(x), format, precision, 64)
		})
	}
	word := []byte("inf")
	if math.IsNaN(x) {
		word = []byte("nan")
	}
	s.Zero = false
	return s.appendNumber(dst, s.sign(math.Signbit(x)), 0, s.inCase(word))
}

// AppendReal is AppendFloat for a finite number of any precision.
func (s Spec) AppendReal(dst []byte, negative bool, magnitude Formatter) []byte {
	precision := s.Precision
	if precision < 0 {
		precision = 6
	}
	var digits []byte
	if format := s.Verb | 0x20; format == 'g' {
		digits = s.general(magnitude, max(precision, 1))
	} else {
		digits = magnitude(make([]byte, 0, 32), format, precision)
	}
	if s.Alt && bytes.IndexByte(digits, '.') < 0 {
		mantissa, exponent := cutExponent(digits)
		digits = bytes.Join([][]byte{mantissa, exponent}, []byte("."))
	}
	return s.appendNumber(dst, s.sign(negative), 0, s.inCase(digits))
}

// general is %g: %e or %f by the size of the exponent, without trailing zeros.
func (s Spec) general(magnitude Formatter, precision int) []byte {
	mantissa, exponent := cutExponent(magnitude(make([]byte, 0, 32), 'e', precision-1))
	if power, _ := strconv.Atoi(string(exponent[1:])); -4 <= power && power < precision {
		mantissa, exponent = magnitude(mantissa[:0], 'f', precision-1-power), nil
	}
	if !s.Alt && bytes.IndexByte(mantissa, '.') >= 0 {
		mantissa = bytes.TrimSuffix(bytes.TrimRight(mantissa, "0"), []byte("."))
	}
	return append(mantissa, exponent...)
}

func cutExponent(digits []byte) (mantissa, exponent []byte) {
	if i := bytes.IndexByte(digits, 'e'); i >= 0 {
		return digits[:i], digits[i:]
	}
	return digits, nil
}

func (s Spec) inCase(text []byte) []byte {
	if s.Verb < 'a' {
		return bytes.ToUpper(text)
	}
	return text
}
