//go:build real

package docker_test

import (
	"flag"
	"testing"

	"skillslate/sandbox/contract"
)

var oneIn = flag.Int("one-in", 100, "run one in so many of the corpus's scripts")

func TestRealContract(t *testing.T) { contract.Check(t, common.Start) }

func TestRealScripts(t *testing.T) {
	t.Parallel()
	contract.CheckScripts(t, common.Start, *oneIn)
}
