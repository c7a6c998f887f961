// Package calendar writes and reads dates as GNU date does.
package calendar

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
)

const nanoDigits = 9

// Format is strftime with GNU's flags and conversions, such as %-d, %s, %3N and %:z.
func Format(t time.Time, format string) string {
	var out []byte
	for {
		text, spec, found := strings.Cut(format, "%")
		out = append(out, text...)
		verb := strings.TrimLeft(spec, "-_^#:0123456789")
		if verb == "" {
			if found {
				out = append(append(out, '%'), spec...)
			}
			return string(out)
		}
		flags := spec[:len(spec)-len(verb)]
		if (verb[0] == 'E' || verb[0] == 'O') && len(verb) > 1 {
			verb = verb[1:] // the C locale has no alternative forms
		}
		out, format = appendConversion(out, t, flags, verb[:1]), verb[1:]
	}
}

func appendConversion(out []byte, t time.Time, flags, verb string) []byte {
	switch verb {
	case "N":
		digits, err := strconv.ParseUint(flags, 10, 8)
		if err != nil || digits == 0 {
			digits = nanoDigits
		}
		nanos := fmt.Sprintf("%09d", t.Nanosecond()) + strings.Repeat("0", int(digits))
		return append(out, nanos[:digits]...)
	case "q":
		return strconv.AppendInt(out, int64(t.Month()+2)/3, 10)
	case "f", "v", "+": // conversions of timefmt that GNU leaves as they are
		return append(out, "%"+flags+verb...)
	}
	return timefmt.AppendFormat(out, t, "%"+flags+verb)
}
