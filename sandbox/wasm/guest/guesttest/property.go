package guesttest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Property is [rapid.Check] with a fixed seed, so that every run tries the same cases.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}
