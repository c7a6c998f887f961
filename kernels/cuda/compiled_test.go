//go:build cuda

package cuda_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"skillslate/kernels/cuda/ptx"
)

func TestThePTXIsCurrentAndAssemblesWithoutSpills(t *testing.T) {
	built := t.TempDir()
	for module, cards := range map[ptx.Module][]string{ptx.Portable: {"sm_80", "sm_90"}, ptx.Hopper: {"sm_90a"}, ptx.Hybrid: {"sm_80", "sm_90"}} {
		embedded, err := module.Text()
		check(t, err)
		path := filepath.Join(built, string(module)+".ptx")
		run(t, "make", "-C", "../..", "PTX="+built, path)
		if fresh, err := os.ReadFile(path); err != nil || string(fresh) != embedded {
			t.Fatalf("%s is stale; run make ptx. %v", module, err)
		}
		for _, card := range cards {
			report := run(t, filepath.Join(os.Getenv("CUDA13"), "bin/ptxas"), "-v", "-arch="+card, "-o", os.DevNull, path)
			clean := strings.Count(report, " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
			if clean != strings.Count(embedded, ".entry ") || regexp.MustCompile("(?i)warning|performance loss").MatchString(report) {
				t.Errorf("%s for %s:\n%s", module, card, report)
			}
		}
	}
}
