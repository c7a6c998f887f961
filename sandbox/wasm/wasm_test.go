package wasm

import (
	"context"
	"log"
	"net/http"
	"os"
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/sandbox/scripts"
)

var engine *Engine

func TestMain(m *testing.M) {
	var err error
	if engine, err = NewEngine(context.Background(), CacheDir()); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

func TestScriptsAgreeWithBash(t *testing.T) {
	scripts.Check(t, func(t *testing.T, script string, files sandbox.Tree, port string) (string, string, int) {
		box, err := engine.Start(t.Context(), sandbox.Spec{
			Workdir: scripts.Workdir, Limits: sandbox.DefaultLimits, Services: map[string]http.Handler{port: scripts.Service()},
		})
		if err != nil {
			t.Fatal(err)
		}
		defer box.Close()
		if err := box.Put(t.Context(), scripts.Workdir, files); err != nil {
			t.Fatal(err)
		}
		var stdout, stderr strings.Builder
		result, err := box.Exec(t.Context(), sandbox.Command{Script: script, Fresh: true, Stdout: &stdout, Stderr: &stderr})
		if err != nil {
			t.Fatal(err)
		}
		return stdout.String(), stderr.String() + string(result.Limit), result.ExitCode
	})
}
