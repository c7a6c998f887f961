// Package units reads counts of bytes as the GNU tools do.
package units

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Letters name the powers of 1000 or 1024, from the first.
const Letters = "KMGTPEZY"

// ParseSize reads a count with an optional unit, such as 512, 4K, 1MiB or 2MB. One too large is the largest there is.
func ParseSize(text string) (int64, bool) {
	text = strings.TrimLeft(text, " \t")
	unit := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, unit), 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, false
	}
	if unit == "" {
		return n, true
	}
	base, known := map[string]int64{"": 1024, "iB": 1024, "B": 1000}[unit[1:]]
	power := strings.IndexByte(Letters, byte(unicode.ToUpper(rune(unit[0])))) + 1
	if unit == "b" {
		base, power = 512, 1
	}
	if !known || power == 0 {
		return 0, false
	}
	for range power {
		if n > math.MaxInt64/base {
			return math.MaxInt64, true
		}
		n *= base
	}
	return n, true
}

// ParseOffset is [ParseSize] for the commands that also take numbers written as in C, such as 0x1F.
func ParseOffset(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil && n >= 0 {
		return n, true
	}
	return ParseSize(text)
}
