package find

import (
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/guest/guesttest"
	"skillslate/sandbox/wasm/guest/proc"
)

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{
		"( -name *.go -o ! -size +1k ) -a -print , -quit", `-regex .*[^]+]\(a\|b\)+ -printf %-5p%T@\n`,
		"-perm /u+x -mtime -1.5 -type f,d -exec x {} + -execdir x {} ;", "-maxdepth 1 -prune -newermt today -depth -delete",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		setup := guesttest.Setup{Programs: map[string]proc.Program{"find": find}, Files: sandbox.Tree{"d/a.go": {}}}
		if _, stderr, status := setup.Run(t, append([]string{"find", "d"}, strings.Split(line, " ")...)...); status > 1 {
			t.Errorf("status %d: %s", status, stderr)
		}
	})
}

func FuzzXargsReadsWhatItQuotes(f *testing.F) {
	f.Add(`it's "a" \ b`, "")
	f.Fuzz(func(t *testing.T, first, second string) {
		var d dispatcher
		items, _, err := d.split(quoteCommand([]string{first, second}))
		if err != nil || len(items) != 2 || items[0] != first || items[1] != second {
			t.Errorf("got %q, %v", items, err)
		}
	})
}
