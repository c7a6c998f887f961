//go:build real

package docker_test

import (
	"flag"
	"testing"

	"skillslate/sandbox/contract"
	"skillslate/sandbox/docker/dockertest"
)

var oneIn = flag.Int("one-in", 100, "run one in so many of the corpus's scripts")

func TestRealContract(t *testing.T) { contract.Check(t, dockertest.Start(t)) }

func TestRealScripts(t *testing.T) {
	t.Parallel()
	contract.CheckScripts(t, dockertest.Start(t), *oneIn)
}
