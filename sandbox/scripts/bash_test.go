//go:build real

package scripts

import (
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var record = flag.Bool("record", false, "rewrite the .out entries from bash")

// TestRealBash confirms that the corpus's expectations are those of bash and the GNU tools.
func TestRealBash(t *testing.T) {
	for area, cases := range Areas(t) {
		t.Run(area, func(t *testing.T) {
			t.Parallel()
			var archive txtar.Archive
			for _, c := range cases {
				got := runInBash(t, c.Script)
				if got != c.Want && !*record {
					t.Errorf("%s:\n%s\nbash gives:\n%s\nrecorded:\n%s", c.Name, c.Script, got, c.Want)
				}
				archive.Files = append(archive.Files,
					txtar.File{Name: c.Name + ".sh", Data: []byte(c.Script)},
					txtar.File{Name: c.Name + ".out", Data: []byte(got)})
			}
			if *record {
				if err := os.WriteFile("testdata/"+area+".txtar", txtar.Format(&archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func runInBash(t *testing.T, script string) string {
	t.Helper()
	dir := t.TempDir()
	if err := Fixtures(t).Save(dir); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(Service())
	defer server.Close()
	var stdout, stderr strings.Builder
	// Bash inherits the signals that its parent ignores, as under nohup.
	cmd := exec.CommandContext(t.Context(), "env", "--default-signal", "bash", "-c", "umask 022; "+script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = []string{
		"PATH=/usr/bin:/bin", "HOME=" + filepath.Dir(dir), "LANG=C.UTF-8", "TZ=UTC", "URL=" + server.URL,
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Outcome(strings.ReplaceAll(stdout.String(), dir, Workdir), stderr.String(), cmd.ProcessState.ExitCode())
}
