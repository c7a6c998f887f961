//go:build real

package main

import (
	"os"
	"os/exec"
	"testing"
)

func TestRealOpenAIClientDrivesServe(t *testing.T) {
	peer := exec.CommandContext(t.Context(), os.Getenv("PEER_PYTHON"), "testdata/openai_client.py", served(t, callingModel(t)))
	if out, err := peer.CombinedOutput(); err != nil {
		t.Errorf("openai in $PEER_PYTHON: %v\n%s", err, out)
	}
}
