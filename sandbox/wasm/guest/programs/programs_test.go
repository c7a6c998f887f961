package programs

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/scripts"
	"skillslate/sandbox/wasm/guest/guesttest"
)

func TestScriptsAgreeWithBash(t *testing.T) {
	scripts.Check(t, 1, func(t *testing.T, script string, files sandbox.Tree, port string) (string, string, int) {
		spec := sandbox.Spec{Services: map[string]http.Handler{port: scripts.Service()}}
		return guesttest.Setup{Programs: All(), Files: files, Spec: spec}.Run(t, "bash", "-c", script)
	})
}

// FuzzCommands starts from the corpus, and so reaches the options of every command.
func FuzzCommands(f *testing.F) {
	for _, cases := range scripts.Areas(f) {
		for _, c := range cases {
			f.Add(c.Script)
		}
	}
	setup := guesttest.Setup{Programs: All(), Files: scripts.Fixtures(f), Timeout: 50 * time.Millisecond}
	f.Fuzz(func(t *testing.T, script string) {
		if stdout, stderr, _ := setup.Run(t, "bash", "-c", script); strings.Contains(stdout+stderr, ": internal error: ") {
			t.Errorf("%.2000s%.2000s", stdout, stderr)
		}
	})
}
