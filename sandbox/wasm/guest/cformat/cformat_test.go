package cformat

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

func mustParse(t rapid.TB, format string) Spec {
	spec, length, err := Parse(format)
	if err != nil || length != len(format) {
		t.Fatalf("Parse(%q) took %d bytes: %v", format, length, err)
	}
	return spec
}

func TestConversionsWhereCDiffersFromGo(t *testing.T) {
	for _, c := range []struct {
		format string
		value  any
		want   string
	}{
		{"%g", 1e6, "1e+06"}, {"%g", 123456.7, "123457"}, {"%g", 0.00001234, "1.234e-05"}, {"%#g", 1.5, "1.50000"},
		{"%.0g", 25.0, "2e+01"}, {"%#.0e", 1.0, "1.e+00"}, {"%05f", math.Inf(-1), " -inf"}, {"%G", math.Inf(1), "INF"},
		{"%x", -1, "ffffffffffffffff"}, {"%#x", 0, "0"}, {"%#06x", 255, "0x00ff"}, {"%.0d", 0, ""}, {"%#o", 8, "010"},
		{"%lld", math.MinInt64, "-9223372036854775808"}, {"%05s", "é", "   é"}, {"%-3.1s", "ab", "a  "},
	} {
		var got []byte
		switch spec := mustParse(t, c.format); value := c.value.(type) {
		case float64:
			got = spec.AppendFloat(nil, value)
		case int:
			got = spec.AppendInt(nil, int64(value))
		case string:
			got = spec.AppendString(nil, value)
		}
		if string(got) != c.want {
			t.Errorf("%s of %v = %q, want %q", c.format, c.value, got, c.want)
		}
	}
}

func TestConversionsWhereCAgreesWithGo(t *testing.T) {
	guesttest.Property(t, func(t *rapid.T) {
		format := rapid.StringMatching(`%[-+ 0]{0,2}([1-9][0-9]?)?(\.[1-9])?[dfeE]`).Draw(t, "format")
		spec := mustParse(t, format)
		n, x := rapid.Int64().Draw(t, "n"), rapid.Float64Range(-1e20, 1e20).Draw(t, "x")
		var got []byte
		var want string
		if spec.Verb == 'd' {
			got, want = spec.AppendInt(nil, n), fmt.Sprintf(format, n)
		} else {
			got, want = spec.AppendFloat(nil, x), fmt.Sprintf(format, x)
		}
		if string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`-08.3lf`)
	f.Add(`*.*s\x41\0101\u00e9\c`)
	f.Fuzz(func(t *testing.T, text string) {
		if spec, length, err := Parse("%" + text); err == nil && (text[length-2] != spec.Verb || spec.Width > maxWidth) {
			t.Errorf("Parse = %+v, %d", spec, length)
		}
		got, _ := AppendUnescaped(nil, text, Argument)
		if len(got) > len(text) || !strings.Contains(text, `\`) && string(got) != text {
			t.Errorf("AppendUnescaped = %q", got)
		}
	})
}
