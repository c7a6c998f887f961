//go:build real

package world_test

import (
	"testing"

	"skillslate/sandbox/docker/dockertest"
	"skillslate/sandbox/wasm/wasmtest"
)

func TestRealDockerPlaysAsWazeroDoes(t *testing.T) {
	if got, want := playScripts(t, dockertest.Start(t)), playScripts(t, wasmtest.Start); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
