package patch

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/guest/diff"
	"skillslate/sandbox/wasm/guest/guesttest"
)

func TestUndoesWhatDiffFinds(t *testing.T) {
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("ab-\n\n\n")), 0, 60, -1)
	guesttest.Property(t, func(r *rapid.T) {
		a, b := texts.Draw(r, "a"), texts.Draw(r, "b")
		if a == b {
			r.Skip("no patch")
		}
		format := rapid.SampledFrom([]string{"--normal", "-u", "-U0", "-U1"}).Draw(r, "format")
		files := sandbox.Tree{"a": {Data: a}, "b": {Data: b}}
		changes, _, _ := guesttest.Setup{Programs: diff.Programs, Files: files}.Run(t, "diff", format, "a", "b")
		machine := guesttest.Setup{Programs: Programs, Files: files, Stdin: changes}
		forward, _, _ := machine.Run(t, "patch", "-o-", "a")
		backward, _, _ := machine.Run(t, "patch", "-Ro-", "b")
		if forward != b || backward != a {
			r.Fatalf("got %q and %q from\n%s", forward, backward, changes)
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add("--- a\n+++ a\n@@ -1,3 +1,3 @@\n x\n-y\n+Y\n z\n\\ No newline\n", "w\nx\ny\nz")
	f.Add("diff --git a/a b/b\nnew mode 100755\nrename from a\n1,2c1\n< x\n< y\n---\n> z\n", "x\ny\n")
	f.Fuzz(func(t *testing.T, changes, text string) {
		machine := guesttest.Setup{Programs: Programs, Files: sandbox.Tree{"a": {Data: text}}, Stdin: changes}
		if _, stderr, status := machine.Run(t, "patch", "-t"); status > 2 || strings.Contains(stderr, "internal error") {
			t.Errorf("status %d: %s", status, stderr)
		}
	})
}
