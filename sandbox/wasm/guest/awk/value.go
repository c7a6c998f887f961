package awk

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/awk/syntax"
)

type kind uint8

const (
	unsetKind  kind = iota // both 0 and ""
	numberKind             // has n
	stringKind             // has s
	inputKind              // has s, and is a number too if it looks like one
	indexKind              // has s, an integer subscript, which gawk takes as a number only beside another
)

// A value is a scalar.
type value struct {
	kind kind
	n    float64
	s    string
}

func numberValue(n float64) value { return value{kind: numberKind, n: n} }
func intValue(n int) value        { return numberValue(float64(n)) }
func stringValue(s string) value  { return value{kind: stringKind, s: s} }
func inputValue(s string) value   { return value{kind: inputKind, s: s} }

func (v value) number() float64 {
	if v.kind <= numberKind {
		return v.n
	}
	n, _ := parseNumber(v.s)
	return n
}

// numeric returns v as a number if comparisons treat it as one.
func (v value) numeric() (float64, bool) {
	if v.kind == inputKind {
		return parseNumber(v.s)
	}
	return v.n, v.kind <= numberKind
}

func (v value) truth() bool {
	if n, ok := v.numeric(); ok {
		return n != 0
	}
	return v.s != ""
}

// maxExactDigits is how many decimal digits a float64 always holds exactly.
const maxExactDigits = 15

// parseNumber returns the number that starts s, or zero, and whether s is that number and no more.
func parseNumber(s string) (n float64, whole bool) {
	digits, integer := 0, int64(0)
	for ; digits < len(s) && digits < maxExactDigits && s[digits]-'0' <= 9; digits++ {
		integer = integer*10 + int64(s[digits]-'0')
	}
	if digits == len(s) {
		return float64(integer), digits > 0
	}
	s = strings.TrimSpace(s)
	length := syntax.DecimalLength(s)
	if length > 0 {
		n, _ = strconv.ParseFloat(s[:length], 64) // infinite if out of range, as wanted
		return n, length == len(s)
	}
	switch s {
	case "+inf":
		return math.Inf(1), true
	case "-inf":
		return math.Inf(-1), true
	case "+nan", "-nan":
		return math.NaN(), true
	}
	return 0, false
}

// toInt truncates n, and clamps it so that sums of results cannot overflow.
func toInt(n float64) int {
	const limit = 1 << 60
	if math.IsNaN(n) {
		return 0
	}
	return int(max(min(n, limit), -limit))
}

func boolNumber(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// toString converts by CONVFMT.
func (m *machine) toString(v value) string {
	if v.kind != numberKind {
		return v.s
	}
	return m.numberString(v.n)
}

func (m *machine) numberString(n float64) string {
	return string(m.appendNumber(make([]byte, 0, 32), n, m.convfmt))
}

// appendNumber appends a whole number with all its digits, and any other by the format in a variable.
func (m *machine) appendNumber(dst []byte, n float64, format *cell) []byte {
	switch {
	case math.IsNaN(n):
		return append(dst, "-nan"...)
	case math.IsInf(n, 1):
		return append(dst, "+inf"...)
	case math.IsInf(n, -1):
		return append(dst, "-inf"...)
	case n != math.Trunc(n):
		if format.s == defaultNumberFormat {
			return strconv.AppendFloat(dst, n, 'g', 6, 64)
		}
		m.descend() // a format with %s would come back here
		dst = m.appendFormat(dst, format.s, []value{numberValue(n)})
		m.depth--
		return dst
	case math.Abs(n) < 1<<63:
		return strconv.AppendInt(dst, int64(n), 10)
	}
	return strconv.AppendFloat(dst, n, 'f', 0, 64)
}

// comparands returns two numbers that compare as a and b do.
func (m *machine) comparands(a, b value) (x, y float64) {
	if a.kind == indexKind && b.kind == numberKind || a.kind == numberKind && b.kind == indexKind {
		return a.number(), b.number()
	}
	if a.kind != stringKind && b.kind != stringKind {
		if x, ok := a.numeric(); ok {
			if y, ok := b.numeric(); ok {
				return x, y
			}
		}
	}
	return float64(cmp.Compare(m.fold(m.toString(a)), m.fold(m.toString(b)))), 0
}

// fold applies IGNORECASE.
func (m *machine) fold(s string) string {
	if m.ignoreCase {
		return strings.ToLower(s)
	}
	return s
}
