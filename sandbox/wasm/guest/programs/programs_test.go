package programs

import (
	"net/http"
	"testing"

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
