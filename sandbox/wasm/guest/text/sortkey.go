package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/units"
)

// A sortKey is one -k option. Each key of a line is encoded once, as bytes that compare the way the
// key should and that no other encoding starts with, so that the keys of a line can be joined.
type sortKey struct {
	start, end keyPosition
	keyStyle
}

// A keyPosition counts from one. An end at field zero is that of the line, and at char zero that of its field.
type keyPosition struct {
	field, char int
	skipBlanks  bool
}

type keyStyle struct {
	kind                                     byte // the letter of its flag, or zero for text
	reverse, foldCase, dictionary, printable bool
}

// blankSeparated stands for the separator when fields start at a blank.
const blankSeparated = -1

func parseSortKey(spec string) (sortKey, error) {
	var key sortKey
	start, end, hasEnd := strings.Cut(spec, ",")
	err := key.parsePosition(&key.start, start, 1)
	if err == nil && hasEnd {
		err = key.parsePosition(&key.end, end, 0)
	}
	if err != nil {
		return key, fmt.Errorf("%w: invalid field specification ‘%s’", err, spec)
	}
	return key, nil
}

func (k *sortKey) parsePosition(position *keyPosition, text string, leastChar uint64) error {
	digits, flags := cutDigits(text)
	field, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || field == 0 {
		return errors.New("invalid field number")
	}
	char := leastChar
	if rest, ok := strings.CutPrefix(flags, "."); ok {
		digits, flags = cutDigits(rest)
		if char, err = strconv.ParseUint(digits, 10, 31); err != nil || char < leastChar {
			return errors.New("invalid character offset")
		}
	}
	position.field, position.char = int(field), int(char)
	return k.setFlags(position, flags)
}

func (k *sortKey) setFlags(position *keyPosition, flags string) error {
	for _, flag := range []byte(flags) {
		switch flag {
		case 'b':
			position.skipBlanks = true
		case 'd':
			k.dictionary = true
		case 'f':
			k.foldCase = true
		case 'i':
			k.printable = true
		case 'r':
			k.reverse = true
		case 'g', 'h', 'M', 'n', 'R', 'V':
			if k.kind != 0 && k.kind != flag {
				return fmt.Errorf("options '-%c%c' are incompatible", k.kind, flag)
			}
			k.kind = flag
		default:
			return errors.New("stray character in field spec")
		}
	}
	return nil
}

func (k *sortKey) hasFlags() bool {
	return k.keyStyle != keyStyle{} || k.start.skipBlanks || k.end.skipBlanks
}

// extract returns the part of line that the key covers.
func (k *sortKey) extract(line []byte, separator int) []byte {
	start, end := k.start.offset(line, separator, k.start.char-1), len(line)
	if k.end.char > 0 {
		end = k.end.offset(line, separator, k.end.char)
	} else if k.end.field > 0 {
		end = fieldEnd(line, fieldStart(line, k.end.field, separator), separator)
	}
	return line[start:max(start, end)]
}

func (p keyPosition) offset(line []byte, separator, chars int) int {
	at := fieldStart(line, p.field, separator)
	if p.skipBlanks {
		at = skipBlanks(line, at)
	}
	return min(at+chars, len(line))
}

func fieldStart(line []byte, field, separator int) int {
	at := 0
	for ; field > 1 && at < len(line); field-- {
		if at = fieldEnd(line, at, separator); separator != blankSeparated && at < len(line) {
			at++
		}
	}
	return at
}

func fieldEnd(line []byte, start, separator int) int {
	if separator == blankSeparated {
		return skipField(line, start)
	}
	return indexFrom(line, start, byte(separator))
}

// appendFiltered appends text as -d, -f and -i have it compared.
func (s keyStyle) appendFiltered(dst, text []byte) []byte {
	for _, c := range text {
		if s.foldCase {
			c = toUpper(c)
		}
		if s.dictionary && (isLetter(c) || isDigit(c) || isBlank(c)) || !s.dictionary && (!s.printable || isPrint(c)) {
			dst = append(dst, c)
		}
	}
	return dst
}

func invert(encoded []byte) {
	for i := range encoded {
		encoded[i] ^= 0xff
	}
}

func appendTextKey(dst, text []byte) []byte {
	for {
		zero := bytes.IndexByte(text, 0)
		if zero < 0 {
			return append(append(dst, text...), 0, 0)
		}
		dst, text = append(append(dst, text[:zero]...), 0, 1), text[zero+1:]
	}
}

func appendIntegerKey(dst, digits []byte) []byte {
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	if len(digits) < 0xff {
		dst = append(dst, byte(len(digits)))
	} else {
		dst = binary.BigEndian.AppendUint32(append(dst, 0xff), uint32(len(digits)))
	}
	return append(dst, digits...)
}

// appendNumberKey encodes the decimal that text starts with, exactly. A unit counts for more than any digits.
func appendNumberKey(dst, text []byte, withUnit bool) []byte {
	text, negative := bytes.CutPrefix(text[skipBlanks(text, 0):], []byte{'-'})
	whole, rest := cutDigits(text)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
		fraction = bytes.TrimRight(fraction, "0")
	}
	const zero = 0x80
	if len(fraction) == 0 && len(bytes.TrimLeft(whole, "0")) == 0 {
		return append(dst, zero)
	}
	magnitude := byte(zero + 1)
	if withUnit && len(rest) > 0 {
		magnitude += byte(max(strings.IndexByte(units.Letters, rest[0]), strings.IndexByte("k", rest[0])) + 1)
	}
	start := len(dst)
	dst = append(append(appendIntegerKey(append(dst, magnitude), whole), fraction...), 0)
	if negative {
		invert(dst[start:])
	}
	return dst
}

// appendFloatKey puts what is no number first, and then NaN.
func appendFloatKey(dst, text []byte) []byte {
	value, ok := leadingFloat(text[skipBlanks(text, 0):])
	switch {
	case !ok:
		return append(dst, 0)
	case math.IsNaN(value):
		return append(dst, 1)
	case value < 0:
		return binary.BigEndian.AppendUint64(append(dst, 2), ^math.Float64bits(value))
	}
	return binary.BigEndian.AppendUint64(append(dst, 2), math.Float64bits(value)|1<<63)
}

// leadingFloat reads the longest start of text that is a number, as strtod does.
func leadingFloat(text []byte) (float64, bool) {
	end := 0
	for end < min(len(text), 400) && (isDigit(text[end]) || strings.IndexByte("+-.ABCDEFINPX", toUpper(text[end])) >= 0) {
		end++
	}
	for ; end > 0; end-- {
		number := string(text[:end])
		if strings.ContainsAny(number, "xX") && !strings.ContainsAny(number, "pP") {
			number += "p0"
		}
		if value, err := strconv.ParseFloat(number, 64); !errors.Is(err, strconv.ErrSyntax) {
			return value, true
		}
	}
	return 0, false
}

func appendMonthKey(dst, text []byte) []byte {
	const months = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC"
	text = text[skipBlanks(text, 0):]
	name := appendUpper(make([]byte, 0, 3), text[:min(len(text), 3)])
	for at := 0; at < len(months); at += 3 {
		if months[at:at+3] == string(name) {
			return append(dst, byte(at+1))
		}
	}
	return append(dst, 0)
}

// AppendVersionKey orders names as GNU does: hidden ones first, and suffixes such as .tar.gz only to break ties.
func AppendVersionKey(dst, name []byte) []byte {
	switch {
	case len(name) <= 2 && string(name) == ".."[:len(name)]:
		return append(dst, byte(len(name)))
	case name[0] == '.':
		dst = append(dst, 3)
	default:
		dst = append(dst, 4)
	}
	return appendVersion(appendVersion(dst, withoutSuffixes(name)), name)
}

func withoutSuffixes(name []byte) []byte {
	for at := len(name) - 1; at >= 0; at-- {
		if c := name[at]; c == '.' && at+1 < len(name) && !isDigit(name[at+1]) {
			name = name[:at]
		} else if !isLetter(c) && !isDigit(c) && c != '~' {
			break
		}
	}
	return name
}

// appendVersion encodes runs of digits as numbers. Between them a tilde comes before the end
// of the run, and that before letters, and those before other bytes.
func appendVersion(dst, text []byte) []byte {
	const tilde, endOfRun, other = 1, 2, 0xff
	for {
		for ; len(text) > 0 && !isDigit(text[0]); text = text[1:] {
			switch c := text[0]; {
			case c == '~':
				dst = append(dst, tilde)
			case isLetter(c):
				dst = append(dst, c)
			default:
				dst = append(dst, other, c)
			}
		}
		var digits []byte
		digits, text = cutDigits(text)
		dst = appendIntegerKey(append(dst, endOfRun), digits)
		if len(text) == 0 {
			return append(dst, endOfRun)
		}
	}
}
