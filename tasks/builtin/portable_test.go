package builtin

import (
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
)

// firstOfEachFamily returns one task of each kind.
func firstOfEachFamily(t *testing.T) (some []*tasks.Task) {
	t.Helper()
	for _, task := range generate(t, Options{Split: Eval}).Tasks() {
		if strings.HasSuffix(task.ID, "-01") {
			some = append(some, task)
		}
	}
	return some
}

// TestScriptsJudgeAsGradersDo holds the tests that are exported to the grader, after each sibling's script and after none.
func TestScriptsJudgeAsGradersDo(t *testing.T) {
	for _, task := range firstOfEachFamily(t) {
		scripts := task.Grader.(tasks.Portable).Scripts()
		if scripts.Service != nil {
			continue // those need a container
		}
		t.Run(task.ID, func(t *testing.T) {
			t.Parallel()
			for i, entry := range task.Slate.Entries[:tasks.PerCategory+2] {
				attempt, err := task.Begin(t.Context(), wasmtest.Start, nil)
				if err != nil {
					t.Fatal(err)
				}
				defer attempt.Close()
				var said strings.Builder
				if _, err := attempt.Exec(t.Context(), sandbox.Command{Script: entry.Script}); err != nil {
					t.Fatal(err)
				}
				result, err := attempt.Exec(t.Context(), sandbox.Command{Script: scripts.Test, Fresh: true, Stdout: &said, Stderr: &said})
				if passed := result.ExitCode == 0; err != nil || passed != (i == 0) {
					t.Errorf("after %s skill %d: %+v, %v\n%s", entry.Category, i, result, err, said.String())
				}
			}
		})
	}
}
