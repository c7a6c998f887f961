package harbor

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/tasks"
)

func saved(t *testing.T, files sandbox.Tree) string {
	t.Helper()
	dir := t.TempDir()
	if err := files.Save(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// taskWith loads a task of one step, with some more files.
func taskWith(t *testing.T, more sandbox.Tree) *tasks.Task {
	t.Helper()
	files := sandbox.Tree{
		manifestFile:               {Data: `steps = [{name = "one", verifier = {environment_mode = "separate"}}]`},
		"steps/one/instruction.md": {Data: "Rest."}, "environment/Dockerfile": {}, "tests/test.sh": {},
	}
	maps.Copy(files, more)
	task, err := LoadTask(saved(t, files))
	if err != nil {
		t.Fatal(err)
	}
	task.ID = "task"
	return task
}

func TestNoFolderOfAStepLeadsOutOfItsTask(t *testing.T) {
	outside := saved(t, sandbox.Tree{dockerfile: {}})
	for _, dir := range []string{"steps/one/tests", "steps/one/solution", "steps/one/workdir"} {
		if err := taskWith(t, sandbox.Tree{dir: {Data: outside, Mode: fs.ModeSymlink}}).Obstructed(); err == nil || !strings.Contains(err.Error(), dir) {
			t.Errorf("%s gives %v", dir, err)
		}
	}
}

func TestFilesHaveLimitsOfSize(t *testing.T) {
	dir := saved(t, sandbox.Tree{manifestFile: {}, instructionFile: {Data: strings.Repeat("x", maxTextBytes+1)}, "tests/data": {}})
	if err := os.Truncate(folder(dir).path("tests/data"), maxUploadBytes+1); err != nil {
		t.Fatal(err)
	}
	_, ofText := LoadTask(dir)
	_, ofUpload := folder(dir).tree("tests")
	if got := fmt.Sprint(ofText, ofUpload); strings.Count(got, "over a limit of size, by 1 bytes") != 2 {
		t.Error(got)
	}
}

func TestDigestTellsWhetherAFileCanBeRun(t *testing.T) {
	digests := map[string]bool{}
	for _, mode := range []fs.FileMode{0o644, 0o664, 0o755} {
		digest, err := taskWith(t, sandbox.Tree{"environment/tool": {Mode: mode}}).Digest()
		if err != nil {
			t.Fatal(err)
		}
		digests[digest] = true
	}
	if len(digests) != 2 {
		t.Error(digests)
	}
}
