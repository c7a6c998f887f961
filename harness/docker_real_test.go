//go:build real

package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/harness/policy/scripted"
	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/sandbox/docker/dockertest"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks/builtin"
)

func TestRealSandboxesAgreeOnEveryFamily(t *testing.T) {
	t.Parallel()
	suite, err := builtin.Generate(builtin.Options{Split: builtin.Eval})
	if err != nil {
		t.Fatal(err)
	}
	var requests []eval.Request
	seen := map[string]bool{}
	for _, task := range suite.Tasks() {
		if !seen[task.Family] {
			seen[task.Family] = true
			for _, player := range []*eval.Player{{Name: "solution", Policy: scripted.Solution}, {Name: "lexical", Policy: scripted.Lexical}} {
				requests = append(requests, eval.Request{Player: player, Task: task, Condition: eval.Mixed})
			}
		}
	}
	run := func(start sandbox.Start) []record.Trial {
		runner := &eval.Runner{Sandbox: start, Jobs: 4, Logf: t.Logf, Settings: agent.Settings{Prompt: agent.DefaultPrompt}}
		trials, err := runner.All(t.Context(), requests)
		if err != nil {
			t.Fatal(err)
		}
		return trials
	}
	inDocker, statuses := run(dockertest.Start(t)), map[record.Status]int{}
	for i, want := range run(wasmtest.Start) {
		got := inDocker[i]
		if statuses[got.Status]++; got.Status != want.Status || got.Detail != want.Detail || len(got.Reads) == 0 || !reflect.DeepEqual(got.Reads, want.Reads) {
			t.Errorf("%s\nDocker: %s %q %v\nwazero: %s %q %v", got.Key, got.Status, got.Detail, got.Reads, want.Status, want.Detail, want.Reads)
		}
	}
	if statuses[record.Passed] < len(seen) || statuses[record.Failed] == 0 || statuses[record.Error] > 0 {
		t.Errorf("%v on %d families", statuses, len(seen))
	}
}

func TestRealSandboxExecInDocker(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "harness", "sandbox", "exec", "--sandbox", "docker", "--image", "busybox", "--pass-env", "NAMED",
		`cat; echo "$NAMED ${SECRET-unseen}"; exit 7`)
	cmd.Env, cmd.Stdin = append(os.Environ(), "NAMED=named", "SECRET=host-only"), strings.NewReader("in\n")
	if out, _ := cmd.CombinedOutput(); string(out) != "in\nnamed unseen\n" || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("status %d: %s", cmd.ProcessState.ExitCode(), out)
	}
}

// slowRun returns the arguments of a run of tasks that each take so many seconds, and its folder.
func slowRun(t *testing.T, image string, count int, seconds string) (args []string, out string) {
	t.Helper()
	files, suite, out := sandbox.Tree{}, t.TempDir(), t.TempDir()
	for i := range count {
		for name, text := range map[string]string{
			"instruction.md":    "Make /done.\n",
			"task.toml":         fmt.Sprintf("environment.docker_image = %q", image),
			"solution/solve.sh": "#!/bin/sh\nsleep " + seconds + " && touch /done\n",
			"tests/test.sh":     "#!/bin/sh\nls /done | wc -l > /logs/verifier/reward.txt\n",
		} {
			files[fmt.Sprintf("task-%d/%s", i, name)] = sandbox.File{Data: text}
		}
	}
	if err := files.Save(suite); err != nil {
		t.Fatal(err)
	}
	return []string{
		"eval", "--suite", suite, "--protocol", "all", "--repeats", "1", "--policy", "builtin:solution", "--condition", "no-skill", "--jobs", "2", "--out", out,
	}, out
}

func TestRealResumeKeepsToItsImages(t *testing.T) {
	t.Parallel()
	tag := "skillslate-test:" + rand.Text()
	docker := func(args ...string) {
		if out, err := exec.Command("docker", args...).CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
	}
	defer docker("rmi", tag)
	args, out := slowRun(t, tag, 1, "0")
	docker("tag", "busybox", tag)
	ends(t, 0, args...)
	writeFile(t, filepath.Join(out, "trials.jsonl"), "")
	docker("tag", "debian:bookworm-slim", tag)
	if said := ends(t, 3, args...); !strings.Contains(said, tag+" is not the image that this run began with") {
		t.Error(said)
	}
	// As in the folder of a version that did not note its images.
	if err := os.Remove(filepath.Join(out, "images.json")); err != nil {
		t.Fatal(err)
	}
	ends(t, 0, args...)
}

// on returns a command of the harness that uses a private engine.
func on(t *testing.T, engine *dockertest.Private, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "harness", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "DOCKER_HOST="+engine.Host), t.Output()
	return cmd
}

// startUntil starts a command, and returns once ready says so.
func startUntil(t *testing.T, cmd *exec.Cmd, ready func() bool) *exec.Cmd {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the run did not get under way")
		}
	}
	return cmd
}

func statusOf(cmd *exec.Cmd) int {
	_ = cmd.Wait() // the status says the same
	return cmd.ProcessState.ExitCode()
}

func TestRealRunsThatAreCutShort(t *testing.T) {
	t.Parallel()
	engine := dockertest.NewPrivate(t)
	engine.Docker("run", "--detach", "--name", "theirs", "--volume", "their-volume:/v", "--network", "none", "--stop-signal", "KILL", "busybox", "sleep", "1000")
	engine.Docker("network", "create", "their-network")
	theirs := engine.Holdings()
	finish := func(t *testing.T, args ...string) {
		t.Helper()
		if err := on(t, engine, args...).Run(); err != nil {
			t.Errorf("harness %s: %v", args[0], err)
		}
	}
	endless := func(t *testing.T) *exec.Cmd {
		args, _ := slowRun(t, "busybox", 2, "1000")
		before := engine.Running()
		return startUntil(t, on(t, engine, args...), func() bool { return engine.Running() >= before+3 })
	}
	leavesNothing := func(t *testing.T) {
		t.Helper()
		if left := engine.Holdings(); !slices.Equal(left, theirs) {
			t.Errorf("the engine holds %v, want %v", left, theirs)
		}
	}
	stop := func(t *testing.T, run *exec.Cmd, signal os.Signal, want int) {
		t.Helper()
		if err := run.Process.Signal(signal); err != nil || statusOf(run) != want {
			t.Errorf("%v gives %v, %v", signal, run.ProcessState, err)
		}
	}

	t.Run("Interrupt", func(t *testing.T) {
		stop(t, endless(t), os.Interrupt, 3)
		leavesNothing(t)
	})
	t.Run("KillAndClean", func(t *testing.T) {
		live := endless(t)
		spared := engine.Docker("ps", "--quiet")
		stop(t, endless(t), os.Kill, -1)
		finish(t, "sandbox", "clean")
		runs := engine.Docker("ps", "--all", "--filter", "label=skillslate.run", "--format", `{{.Label "skillslate.run"}}`)
		if now := engine.Docker("ps", "--quiet"); len(slices.Compact(runs)) != 1 || slices.ContainsFunc(spared, func(id string) bool { return !slices.Contains(now, id) }) {
			t.Errorf("the containers %v of runs %v are left of %v", now, runs, spared)
		}
		stop(t, live, syscall.SIGTERM, 3)
		leavesNothing(t)
	})
	t.Run("EngineKilled", func(t *testing.T) {
		args, out := slowRun(t, "busybox", 6, "0.5")
		stored := func(status record.Status) int {
			data, _ := os.ReadFile(filepath.Join(out, "trials.jsonl")) // it may not be there yet
			return bytes.Count(data, []byte(`"status":"`+status+`"`))
		}
		run := startUntil(t, on(t, engine, args...), func() bool { return stored(record.Passed) > 0 })
		engine.Kill()
		if status := statusOf(run); status != 3 || stored(record.Error) == 0 || stored(record.Failed) > 0 {
			t.Errorf("status %d, with %d errors and %d failures", status, stored(record.Error), stored(record.Failed))
		}
		engine.Start()
		finish(t, args...)
		if row := rows(t, "report", out)[0]; row.Trials != 6 || row.Errors > 0 || *row.Success.Success != 1 {
			t.Errorf("the resumed run has %d trials, %d errors and a success of %v", row.Trials, row.Errors, *row.Success.Success)
		}
		engine.Docker("start", "theirs")
		finish(t, "sandbox", "clean")
		leavesNothing(t)
	})
}
