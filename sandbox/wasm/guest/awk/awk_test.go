package awk

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

func TestRefusals(t *testing.T) {
	for program, want := range map[string]struct {
		status  int
		message string
	}{
		"function f() { f() }\nBEGIN { f() }":       {2, "line:1: fatal: function calls are nested"},
		`BEGIN { CONVFMT = "%s"; print 0.5 "" }`:    {2, "nested"},
		`BEGIN { $1e9 = 1 }`:                        {2, "out of range"},
		`BEGIN { printf "%99999999s", 1 }`:          {2, "too large"},
		"BEGIN { print " + strings.Repeat("(", 400): {1, "nested too deeply"},
		`BEGIN { printf "%1$s", 1 }`:                {2, "not supported"},
		`BEGIN { print |& "cat" }`:                  {1, "not supported"},
		`BEGIN { print SYMTAB["x"] }`:               {1, "not supported"},
		`@include "lib"`:                            {1, "not supported"},
		"BEGIN {\n\n\tx = * 1\n}":                   {1, "line:3:"},
	} {
		_, stderr, status := guesttest.Setup{Programs: Programs}.Run(t, "awk", program)
		if status != want.status || !strings.Contains(stderr, want.message) {
			t.Errorf("%s: status %d and %q, want %v", program, status, stderr, want)
		}
	}
}

func TestEndlessLoopCanBeKilled(t *testing.T) {
	setup := guesttest.Setup{Programs: Programs, Timeout: 20 * time.Millisecond}
	if _, _, status := setup.Run(t, "awk", "BEGIN { while (1); }"); status != 143 {
		t.Errorf("status %d, want that of SIGTERM", status)
	}
}

// An array must behave as a list of distinct strings, wherever it stores each key.
func TestArrayAgreesWithAList(t *testing.T) {
	subscripts := rapid.SampledFrom([]string{"-1", "0", "1", "2", "3", "4", "5", "10", "01", "-0", "", "x"})
	isWord := func(s string) bool { n, _ := strconv.Atoi(s); return strconv.Itoa(n) != s }
	guesttest.Property(t, func(t *rapid.T) {
		var a array
		var list []string
		for _, s := range rapid.SliceOf(subscripts).Draw(t, "toggled") {
			if i := slices.Index(list, s); i >= 0 {
				a.remove(stringKey(s))
				list = slices.Delete(list, i, i+1)
			} else {
				a.at(stringKey(s))
				list = append(list, s)
			}
		}
		if !slices.ContainsFunc(list, isWord) {
			slices.SortFunc(list, func(x, y string) int { return int(inputValue(x).number() - inputValue(y).number()) })
		}
		var got []string
		for _, e := range a.elements() {
			got = append(got, e.key.String())
		}
		if !slices.Equal(got, list) || a.length != len(list) {
			t.Fatalf("keys %q and length %d, want %q", got, a.length, list)
		}
	})
}

func FuzzProgram(f *testing.F) {
	f.Add(`{ n = split($0, a, /[\]b]/, s); $3 = gensub(/(a)/, "\\1&", "g"); printf "%*d %c\n", 3, n, $1 }`)
	f.Add(`function f(x) { x[1][2]++; next } BEGIN { RS = ""; FPAT = "." } { NF--; f(y) } END { asort(y); print substr($0, 2) }`)
	f.Fuzz(func(t *testing.T, program string) {
		setup := guesttest.Setup{Programs: Programs, Stdin: "a b\n\n1 é\n", Timeout: 20 * time.Millisecond}
		if _, stderr, _ := setup.Run(t, "awk", "--", program); strings.Contains(stderr, "awk: internal error") {
			t.Error(stderr)
		}
	})
}
