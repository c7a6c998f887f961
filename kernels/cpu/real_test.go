//go:build real

package cpu

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestRealNEON(t *testing.T) {
	command := exec.CommandContext(t.Context(), "go", "test", "-exec=qemu-aarch64", "-vet=asmdecl", "-v", "-run=Contract|SameBits|Depend|TestExp", ".", "./simd")
	command.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0", "RAPID_CHECKS=3")
	out, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "PASS: TestSetsGiveTheSameBits/NEON") {
		t.Fatalf("%v\n%s", err, out)
	}
}
