package glob

import (
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		glob, name  string
		exact, fold bool
	}{
		{"*.go", "a/.b.go", true, true},
		{"*.go", "A.GO", false, true},
		{"a*a", "a", false, false},
		{"?.[ch]", "é.C", false, true},
		{"[!a]*", "abc", false, false},
		{"[[:digit:]]", "7", true, true},
		{`\*`, "*", true, true},
		{"[", "[", true, true},
		{`a\`, "a", false, false},
	} {
		if exact, fold := Compile(c.glob)(c.name), CompileFold(c.glob)(c.name); exact != c.exact || fold != c.fold {
			t.Errorf("%q on %q: got %v, and %v without case", c.glob, c.name, exact, fold)
		}
	}
}

func TestFastPathAgreesWithRegexp(t *testing.T) {
	guesttest.Property(t, func(t *rapid.T) {
		glob := rapid.StringMatching(`[ab./*]{0,6}`).Draw(t, "glob")
		name := rapid.StringMatching(`[ab./]{0,6}`).Draw(t, "name")
		if got := Compile(glob)(name); got != viaRegexp(glob, 0)(name) {
			t.Fatalf("the fast path gives %v", got)
		}
	})
}
