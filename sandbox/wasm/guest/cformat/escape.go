package cformat

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Dialect is one set of backslash escapes. All have \a \b \e \f \n \r \t \v \\ \xHH \uHHHH and \UHHHHHHHH.
type Dialect int

// The dialects.
const (
	Format   Dialect = iota // printf's format: \NNN, \" \' and \?
	Echo                    // echo -e: \0NNN, and \c to stop
	Argument                // printf's %b: \0NNN, \NNN, and \c to stop
)

// AppendEscape appends what the escape at the start of text, which begins with a backslash, stands for,
// and returns its length. A backslash that starts no escape stands for itself.
func AppendEscape(dst []byte, text string, dialect Dialect) (result []byte, length int) {
	if len(text) < 2 {
		return append(dst, '\\'), 1
	}
	c := text[1]
	if control, ok := Control(c); ok {
		return append(dst, control), 2
	}
	switch {
	case c == 'e' || c == 'E':
		return append(dst, '\x1b'), 2
	case c == '\\', dialect == Format && strings.IndexByte(`"'?`, c) >= 0:
		return append(dst, c), 2
	case c == '0' && dialect != Format:
		value, n := LeadingNumber(text[2:], 8, 3)
		return append(dst, byte(value)), 2 + n
	case '0' <= c && c <= '7' && dialect != Echo:
		value, n := LeadingNumber(text[1:], 8, 3)
		return append(dst, byte(value)), 1 + n
	case c == 'x':
		if value, n := LeadingNumber(text[2:], 16, 2); n > 0 {
			return append(dst, byte(value)), 2 + n
		}
	case c == 'u' || c == 'U':
		if value, n := LeadingNumber(text[2:], 16, 4<<strings.IndexByte("uU", c)); n > 0 {
			return utf8.AppendRune(dst, rune(value)), 2 + n
		}
	}
	return append(dst, '\\'), 1
}

// Control returns the byte that C writes as a backslash and letter, if there is one.
func Control(letter byte) (c byte, ok bool) {
	if i := strings.IndexByte("abfnrtv", letter); i >= 0 {
		return "\a\b\f\n\r\t\v"[i], true
	}
	return 0, false
}

// LeadingNumber reads up to maxDigits digits from the start of text, and returns how many there were.
func LeadingNumber(text string, base, maxDigits int) (value uint64, length int) {
	for ; length < min(len(text), maxDigits); length++ {
		longer, err := strconv.ParseUint(text[:length+1], base, 32)
		if err != nil {
			break
		}
		value = longer
	}
	return value, length
}

// AppendUnescaped appends text with its escapes replaced, and reports whether \c cut it short.
func AppendUnescaped(dst []byte, text string, dialect Dialect) (result []byte, stopped bool) {
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...), false
		}
		dst, text = append(dst, text[:i]...), text[i:]
		if dialect != Format && strings.HasPrefix(text, `\c`) {
			return dst, true
		}
		dst, i = AppendEscape(dst, text, dialect)
		text = text[i:]
	}
}
