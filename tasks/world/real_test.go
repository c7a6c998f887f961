//go:build real

package world_test

import (
	"testing"

	"skillslate/sandbox/docker/dockertest"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks/world/household"
)

// The worlds share their client, and only the household has verbs that a Debian image may have too.
func TestRealDockerPlaysAsWazeroDoes(t *testing.T) {
	if got, want := playScripts(t, dockertest.Start(t), household.Name), playScripts(t, wasmtest.Start, household.Name); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
