// Package scripts is a corpus of the scripts that models write, with what bash and the GNU tools make of them.
//
// Each testdata/AREA.txtar holds pairs of NAME.sh and NAME.out. To add a case, write the .sh and run
//
//	go test -tags real ./sandbox/scripts -run TestRealBash/AREA -record
//
// A script starts in a folder that holds testdata/fixtures, with $URL pointing at [Service].
package scripts

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"skillslate/sandbox"
)

//go:embed testdata
var testdata embed.FS

// Workdir is where a script believes itself to be.
const Workdir = "/workspace"

// A Case is one script.
type Case struct{ Name, Script, Want string }

// Areas returns the corpus by the names of its files.
func Areas(t testing.TB) map[string][]Case {
	t.Helper()
	files, err := fs.Glob(testdata, "testdata/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	areas := map[string][]Case{}
	for _, file := range files {
		area := strings.TrimSuffix(path.Base(file), ".txtar")
		for _, entry := range read(t, file).Files {
			if name, ok := strings.CutSuffix(entry.Name, ".sh"); ok {
				areas[area] = append(areas[area], Case{Name: name, Script: string(entry.Data)})
			} else {
				areas[area][len(areas[area])-1].Want = string(entry.Data)
			}
		}
	}
	return areas
}

func read(t testing.TB, name string) *txtar.Archive {
	t.Helper()
	data, err := testdata.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return txtar.Parse(data)
}

// Fixtures returns the files that every script starts with.
func Fixtures(t testing.TB) sandbox.Tree {
	t.Helper()
	files := sandbox.Tree{}
	for _, entry := range read(t, "testdata/fixtures").Files {
		files[entry.Name] = sandbox.File{Data: string(entry.Data)}
	}
	return files
}

// Outcome words what is compared: stdout, the exit status and whether stderr got anything.
// A script that cares for the very words of an error adds 2>&1.
func Outcome(stdout, stderr string, status int) string {
	if stderr != "" {
		return fmt.Sprintf("%s[exit %d, stderr]\n", stdout, status)
	}
	return fmt.Sprintf("%s[exit %d]\n", stdout, status)
}

// A Runner runs one script on a new machine that has files in Workdir and [Service] on port.
type Runner func(t *testing.T, script string, files sandbox.Tree, port string) (stdout, stderr string, status int)

// Check holds run to one in so many of each area's scripts.
func Check(t *testing.T, oneIn int, run Runner) {
	t.Helper()
	const port = "8080"
	files := Fixtures(t)
	for area, cases := range Areas(t) {
		t.Run(area, func(t *testing.T) {
			for group := range slices.Chunk(cases, oneIn) {
				c := group[0]
				t.Run(c.Name, func(t *testing.T) {
					stdout, stderr, status := run(t, "export URL=http://localhost:"+port+"; "+c.Script, files, port)
					if got := Outcome(stdout, stderr, status); got != c.Want {
						t.Errorf("script:\n%s\ngot:\n%s\nbash gives:\n%s\nstderr:\n%s", c.Script, got, c.Want, stderr)
					}
				})
			}
		})
	}
}
