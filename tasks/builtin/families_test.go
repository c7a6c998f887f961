package builtin

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
	"skillslate/tasks/builtin/family"
)

var draws = flag.Int("draws", 2, "tasks that TestFamilies draws from each family")

// follow runs a script on the task and grades what it leaves.
func follow(t *testing.T, task *tasks.Task, script string) (verdict tasks.Verdict, stderr string) {
	t.Helper()
	attempt, err := task.Begin(t.Context(), wasmtest.Start, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer attempt.Close()
	var errs strings.Builder
	if _, err := attempt.Exec(t.Context(), sandbox.Command{Script: script, Stderr: &errs}); err != nil {
		t.Fatal(err)
	}
	if verdict, err = attempt.Grade(t.Context()); err != nil {
		t.Fatal(err)
	}
	return verdict, errs.String()
}

// TestFamilies shows that each of the five faults fails a task by itself. With -v it prints each family's first task.
func TestFamilies(t *testing.T) {
	for _, d := range domains {
		for _, f := range d.families {
			t.Run(d.name+"/"+f.Name, func(t *testing.T) {
				t.Parallel()
				for draw := 0; draw < *draws && !t.Failed(); draw++ {
					checkDraw(t, f, draw)
				}
			})
		}
	}
}

func checkDraw(t *testing.T, f *family.Family, draw int) {
	task, err := f.Audit(family.Order{ID: fmt.Sprint(f.Name, draw), Split: draw % family.Splits, Level: family.Medium})
	if err != nil {
		t.Fatal(err)
	}
	oracle := task.Slate.Entries[0]
	if verdict, stderr := follow(t, task, task.Solution); !verdict.Passed() || stderr != "" {
		t.Errorf("draw %d: the oracle fails: %s\n%s", draw, verdict.Reason, stderr)
	}
	if verdict, _ := follow(t, task, ""); verdict.Passed() {
		t.Errorf("draw %d: doing nothing passes", draw)
	}
	for _, sibling := range task.Slate.Entries[1:] {
		if verdict, _ := follow(t, task, sibling.Script); verdict.Passed() {
			t.Errorf("draw %d: another %s passes too:\n%s", draw, sibling.Fault, sibling.Script)
		}
		if utf8.RuneCountInString(sibling.Description) > 300 {
			t.Errorf("the prompt would cut this description: %s", sibling.Description)
		}
	}
	if draw == 0 || t.Failed() {
		t.Logf("\n%s\n\n%s", task.Prompt, oracle.Text)
	}
}
