package attr

import (
	"io/fs"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

func TestOctalChangeSetsAFilesMode(t *testing.T) {
	guesttest.Property(t, func(t *rapid.T) {
		before, want := rapid.Uint32Max(allBits).Draw(t, "before"), rapid.Uint32Max(allBits).Draw(t, "want")
		change, err := ParseChange(strconv.FormatUint(uint64(want), 8))
		if got := Octal(change.Apply(fromOctal(before), 0o022)); err != nil || got != want {
			t.Fatalf("got %o, %v", got, err)
		}
	})
}

func FuzzParseChange(f *testing.F) {
	for _, seed := range []string{"2755", "u+x,go=u-w", "a=rX", "+t", "-022"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		change, _ := ParseChange(text)
		if got := change.Apply(fs.ModeDir|0o755, 0o022); got.Type() != fs.ModeDir {
			t.Errorf("%q makes a folder %s", text, Symbolic(got))
		}
	})
}

func FuzzParseLayout(f *testing.F) {
	f.Add(`%-10s %TY%%\t%.3s\0`)
	f.Fuzz(func(t *testing.T, format string) {
		fields, _ := ParseLayout(format, true, "s", "T")
		for _, field := range fields {
			if name := field.Name; name != "" && name != "s" && (len(name) != 2 || name[0] != 'T') {
				t.Errorf("%q has the directive %q", format, name)
			}
		}
	})
}
