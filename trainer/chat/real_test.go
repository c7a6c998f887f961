//go:build real

package chat

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestRealPromptsAgreeWithTransformers(t *testing.T) {
	peer := exec.CommandContext(t.Context(), os.Getenv("PEER_PYTHON"), "testdata/peer.py", t.TempDir())
	peer.Stderr = t.Output()
	reply, err := peer.Output()
	if err != nil {
		t.Fatalf("transformers in $PEER_PYTHON: %v", err)
	}
	var folders map[string][]struct {
		Messages, Tools, Variables json.RawMessage
		Prompt                     bool
		Want, Error                string
	}
	if err := json.Unmarshal(reply, &folders); err != nil {
		t.Fatal(err)
	}
	rendered, refused := 0, 0
	for folder, cases := range folders {
		template, loadErr := Load(os.DirFS(folder))
		for i, c := range cases {
			got, err := "", loadErr
			if err == nil {
				got, err = template.Render(c.Messages, c.Tools, c.Variables, c.Prompt)
			}
			if got != c.Want || (err == nil) != (c.Error == "") {
				t.Errorf("%s, case %d:\ngot  %q (%v)\nwant %q (%s)", filepath.Base(folder), i, got, err, c.Want, c.Error)
				break
			}
			if err == nil {
				rendered++
			} else {
				refused++
			}
		}
	}
	if t.Logf("%d templates: %d prompts alike, %d refused by both", len(folders), rendered, refused); rendered < 1000 {
		t.Error("too few prompts were compared: are trl's templates there?")
	}
}
