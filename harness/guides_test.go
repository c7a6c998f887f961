//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// A shipped model stands in for the hub's, which need the network.
func TestTheGuidesCommandsRun(t *testing.T) {
	t.Parallel()
	guides, _ := filepath.Glob("../docs/guide-*.md") // the pattern is well formed
	preamble, err := os.ReadFile("testdata/guides.sh")
	if err != nil || len(guides) == 0 {
		t.Fatal(guides, err)
	}
	for _, guide := range guides {
		t.Run(filepath.Base(guide), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(guide)
			blocks := shellBlock.FindAllSubmatch(text, -1)
			if err != nil || len(blocks) == 0 {
				t.Fatal("no commands;", err)
			}
			script := string(preamble)
			for _, block := range blocks {
				script += strings.ReplaceAll(string(block[1]), "hf:Qwen/Qwen3-0.6B", "builtin:sft")
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
			cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "MOCK="+(&mock.Server{Answer: reader}).Start(t))
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
