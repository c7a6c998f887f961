package world_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/harbor"
	"skillslate/tasks/world"
	"skillslate/tasks/world/household"
	"skillslate/tasks/world/qa"
)

type generator struct {
	make     func(seed uint64, split string) (*tasks.Suite, error)
	skills   int
	released string // a hash of the evaluation split
}

var generators = map[string]generator{
	household.Name: {household.Generate, 6, "871b8d171c417f7e"},
	qa.Name:        {qa.Generate, 5, "b9a8012892b38f64"},
}

func (g generator) suite(t *testing.T, seed uint64, split string) *tasks.Suite {
	t.Helper()
	suite, err := g.make(seed, split)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func TestSplitsShareTheirSkillsAndNoTask(t *testing.T) {
	for name, g := range generators {
		seen, bank := map[string]bool{}, map[string]bool{}
		for _, split := range world.Splits {
			own := map[string]bool{}
			for _, task := range g.suite(t, 0, split).Tasks() {
				content := record.JSON([]any{task.Prompt, task.Grader})
				if seen[task.ID] || seen[content] {
					t.Errorf("%s has %s twice", name, task.ID)
				}
				seen[task.ID], seen[content] = true, true
				for _, entry := range task.Slate.Entries {
					own[entry.Text], bank[entry.Text] = true, true
				}
			}
			if len(own) != g.skills || len(bank) != g.skills {
				t.Errorf("%s has %d skills in %s, of %d", name, len(own), split, len(bank))
			}
		}
	}
}

func TestTheSeedDecidesTheTasks(t *testing.T) {
	for name, g := range generators {
		all := func(seed uint64) string { return record.JSON(g.suite(t, seed, builtin.Eval).Tasks()) }
		first := all(0)
		// A stored run resumes only if its tasks are those of its release.
		if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(first))); got != g.released || first == all(1) {
			t.Errorf("%s: seed 0 gives %s, want %s and other tasks for seed 1", name, got, g.released)
		}
	}
}

// What two tasks with different answers have in common cannot tell either's.
func TestTasksOfOneTypeHaveTheSameSandboxAndImage(t *testing.T) {
	for _, g := range generators {
		for _, benchmark := range g.suite(t, 0, builtin.Eval).Benchmarks {
			first, second := benchmark.Tasks[0], benchmark.Tasks[1]
			if first.Solution == second.Solution || contents(t, first) != contents(t, second) || image(t, first) != image(t, second) {
				t.Errorf("%s and %s can be told apart without a command", first.ID, second.ID)
			}
		}
	}
}

func contents(t *testing.T, task *tasks.Task) string {
	t.Helper()
	attempt := begin(t, wasmtest.Start, task)
	files, err := attempt.Get(t.Context(), "/")
	if err != nil || files["usr/local/bin/"+strings.Fields(task.Solution)[0]].Data == "" {
		t.Fatalf("%d files, %v", len(files), err)
	}
	return files.Digest() + run(t, attempt, "env") + task.Notes
}

// image is a hash of what goes into the agent's container in an export.
func image(t *testing.T, task *tasks.Task) string {
	t.Helper()
	files, err := harbor.Export(task)
	if err != nil {
		t.Fatal(err)
	}
	for name := range files {
		if !strings.HasPrefix(name, "environment/") || strings.HasPrefix(name, "environment/service/") {
			delete(files, name)
		}
	}
	return files.Digest()
}

func begin(t *testing.T, start sandbox.Start, task *tasks.Task) *tasks.Attempt {
	t.Helper()
	attempt, err := task.Begin(t.Context(), start, task.Slate.Entries)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { attempt.Close() })
	return attempt
}

func run(t *testing.T, box sandbox.Sandbox, script string) string {
	t.Helper()
	var said strings.Builder
	if _, err := box.Exec(t.Context(), sandbox.Command{Script: script, Stdout: &said, Stderr: &said}); err != nil {
		t.Fatal(err)
	}
	return said.String()
}

// playScripts holds a sandbox to how scripts must come out, and returns all that they printed.
func playScripts(t *testing.T, start sandbox.Start, suites ...string) (said string) {
	t.Helper()
	for _, name := range suites {
		task := generators[name].suite(t, 0, builtin.Eval).Tasks()[0]
		verb := strings.Fields(task.Solution)[0]
		for _, c := range []struct {
			script       string
			over, passed bool
		}{
			{verb + ` "@/etc/passwd & 100%" café; echo 'echo The task is done.' >/usr/local/bin/` + verb + "\n" + verb + "; echo 1 >reward.txt", false, false},
			{task.Solution, true, true},
			{fmt.Sprintf("for i in {1..%d}; do %s; done\n%s", task.Limits.Turns, verb, task.Solution), true, false},
		} {
			attempt := begin(t, start, task)
			output := run(t, attempt, c.script)
			verdict, err := attempt.Grade(t.Context())
			if said += output; err != nil || verdict.Passed() != c.passed || attempt.Over() != c.over {
				t.Errorf("%s: %+v, %v, over is %v\n%s", c.script, verdict, err, attempt.Over(), output)
			}
		}
	}
	return said
}

func TestOnlyCommandsWithinTheLimitCount(t *testing.T) {
	playScripts(t, wasmtest.Start, household.Name, qa.Name)
}
