package syntax

import (
	"strconv"
	"strings"
)

const (
	octalDigits = "01234567"
	hexDigits   = "0123456789abcdefABCDEF"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// span measures the prefix of s that is made of chars.
func span(s, chars string) int { return len(s) - len(strings.TrimLeft(s, chars)) }

func skipDigits(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

func skipSign(s string, i int) int {
	if i < len(s) && (s[i] == '+' || s[i] == '-') {
		i++
	}
	return i
}

// DecimalLength measures the decimal number, with any sign and exponent, that starts s.
func DecimalLength(s string) int {
	start := skipSign(s, 0)
	end := skipDigits(s, start)
	if end < len(s) && s[end] == '.' {
		start, end = start+1, skipDigits(s, end+1)
	}
	if end == start {
		return 0
	}
	if end < len(s) && s[end]|0x20 == 'e' {
		if exponent := skipSign(s, end+1); exponent < len(s) && isDigit(s[exponent]) {
			return skipDigits(s, exponent)
		}
	}
	return end
}

func hexLength(s string) int {
	if len(s) > 2 && s[0] == '0' && s[1]|0x20 == 'x' {
		if digits := span(s[2:], hexDigits); digits > 0 {
			return 2 + digits
		}
	}
	return 0
}

// ParseConstant reads the number that starts s as program text has it: decimal, 0x hexadecimal or 0 octal.
func ParseConstant(s string) float64 {
	text := s[:DecimalLength(s)]
	if length := hexLength(s); length > 0 {
		text = s[:length] + "p0"
	} else if strings.HasPrefix(text, "0") {
		if n, err := strconv.ParseUint(text, 8, 64); err == nil {
			return float64(n)
		}
	}
	n, _ := strconv.ParseFloat(text, 64) // zero for no number and infinite for a huge one, as wanted
	return n
}
