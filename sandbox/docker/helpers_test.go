//go:build real

package docker_test

import (
	"context"
	"log"
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/sandbox/docker"
)

const debian, busybox = "debian:bookworm-slim", "busybox"

// common is the engine of the tests that need no options of their own.
var common *docker.Engine

func TestMain(m *testing.M) {
	var err error
	if common, err = docker.Open(context.Background(), docker.Options{}); err == nil {
		m.Run()
		err = common.Close()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder returns a new one that holds files.
func folder(t *testing.T, files sandbox.Tree) string {
	t.Helper()
	dir := t.TempDir()
	must(t, files.Save(dir))
	return dir
}

type machine struct {
	sandbox.Sandbox
	t *testing.T
}

func open(t *testing.T, start sandbox.Start, c sandbox.Container) machine {
	t.Helper()
	return openSpec(t, start, sandbox.Spec{Container: &c})
}

func openSpec(t *testing.T, start sandbox.Start, spec sandbox.Spec) machine {
	t.Helper()
	box, err := start(t.Context(), spec)
	must(t, err)
	t.Cleanup(func() { must(t, box.Close()) })
	return machine{box, t}
}

func (m machine) want(script, want string) sandbox.Result {
	m.t.Helper()
	return m.wantOf(sandbox.Command{Script: script}, want)
}

func (m machine) wantFresh(script, want string) {
	m.t.Helper()
	m.wantOf(sandbox.Command{Script: script, Fresh: true}, want)
}

func (m machine) wantOf(cmd sandbox.Command, want string) sandbox.Result {
	m.t.Helper()
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	result, err := m.Exec(m.t.Context(), cmd)
	must(m.t, err)
	if out.String() != want {
		m.t.Errorf("%.300s\nprints %q, want %q", cmd.Script, &out, want)
	}
	return result
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}
