//go:build real

package hub

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const realModel = "HuggingFaceTB/SmolLM2-135M-Instruct"

var realSmallFiles = []string{modelConfig, "generation_config.json", tokenizerFile, "tokenizer_config.json", "special_tokens_map.json"}

// peer has huggingface_hub get files, and returns the folder that it found them in.
func peer(t *testing.T, offline string, names ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Getenv("PEER_PYTHON"), append([]string{"testdata/peer.py", realModel}, names...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "HF_HUB_OFFLINE="+offline), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("huggingface_hub in $PEER_PYTHON: %v", err)
	}
	return strings.TrimSpace(string(out))
}

func TestRealPeerFindsOurDownload(t *testing.T) {
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	dir, err := Client{Getenv: os.Getenv}.Fetch(t.Context(), realModel)
	if err != nil {
		t.Fatal(err)
	}
	if found := peer(t, "1", append(slices.Clone(realSmallFiles), modelWeights)...); found != dir {
		t.Errorf("the peer found %s, want %s", found, dir)
	}
}

func TestRealWeFindThePeersDownload(t *testing.T) {
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	want, got := peer(t, "0", realSmallFiles...), ""
	_, err := Client{
		Getenv: os.Getenv,
		Progress: func(file string, _, _ int64) io.WriteCloser {
			t.Errorf("%s is downloaded again", file)
			return new(bar)
		},
		Accept: func(dir string) error {
			got = dir
			return io.EOF
		},
	}.Fetch(t.Context(), realModel)
	if got != filepath.Clean(want) {
		t.Errorf("found %q (%v), want %s", got, err, want)
	}
}
