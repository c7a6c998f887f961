// Package dockertest gives tests the engine that DOCKER_HOST names.
package dockertest

import (
	"testing"

	"skillslate/sandbox"
	"skillslate/sandbox/docker"
)

// Open returns an engine that is closed as the test ends.
func Open(t testing.TB, options docker.Options) *docker.Engine {
	t.Helper()
	engine, err := docker.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	})
	return engine
}

// Start is that of an engine with the default options.
func Start(t testing.TB) sandbox.Start {
	t.Helper()
	return Open(t, docker.Options{}).Start
}
