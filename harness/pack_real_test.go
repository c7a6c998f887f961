//go:build real

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"skillslate/harness/agent"
	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/tasks/builtin"
	"skillslate/tasks/pack/packtest"
)

func onPack(command, dir string, more ...string) []string {
	return slices.Concat(strings.Fields(command), []string{"--suite", dir, "--claw-image", "python:3.11-slim"}, more)
}

// packSolver reads the oracle, and then runs what passes any task of the small pack. It writes its calls as text.
func packSolver(r mock.Request) mock.Reply {
	run := func(command string) mock.Reply {
		return mock.Say("<tool_call>" + record.JSON(map[string]any{"name": "exec", "arguments": map[string]string{"command": command}}) + "</tool_call>")
	}
	for _, task := range packtest.Small {
		if location := "/root/.claude/skills/" + task.Oracle() + "/SKILL.md"; len(r.Messages) == 2 && strings.Contains(r.Messages[0].Content, location) {
			return run("pwd; cat " + location)
		}
	}
	if len(r.Messages) == 4 {
		return run(`echo hello >/app/hello.txt; sed -i 's|//|/|' calc.py; curl -X POST localhost:9100/desk/orders; curl -d '{"order":"B2"}' localhost:9100/desk/refund`)
	}
	return mock.Say("I refunded B2, for 12.")
}

func TestRealPackIsEvaluated(t *testing.T) {
	t.Parallel()
	server := &mock.Server{Answer: packSolver}
	got := rows(t, onPack("eval --protocol all --condition mixed --policy builtin:nop --policy openai:solver", smallPack(t),
		"--base-url", server.Start(t), "--out", t.TempDir())...)
	for i, row := range got {
		if len(row.Benchmarks) != 5 || row.Trials != 6 || row.Incomplete || *row.Success.Success != float64(i) || *row.CleanSingleOracle != float64(i) {
			t.Error(record.JSON(row))
		}
	}
}

func TestRealPackAsPublished(t *testing.T) {
	t.Parallel()
	dir, out, server := smallPack(t), t.TempDir(), &mock.Server{Answer: packSolver}
	verifier := filepath.Join(dir, "datasets/terminal-bench-v2/hello/tests/test.sh")
	if err := os.WriteFile(verifier, []byte("#!/bin/bash\necho no reward\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	args := onPack("eval --protocol all --condition mixed --policy openai:solver", dir, "--base-url", server.Start(t), "--out", out)
	said := ends(t, 3, append(args, "--as-published")...)
	if !strings.Contains(said, "Protocol all on pack, as published") || !strings.Contains(said, "1 errors, which are scored 0") {
		t.Error(said)
	}
	var board score.Board
	if err := json.NewDecoder(strings.NewReader(ends(t, 3, "report", out, "--format", "json"))).Decode(&board); err != nil {
		t.Fatal(err)
	}
	if row := board.Rows[0]; !board.AsPublished || *row.Success.Success != 5.0/6 || *row.CleanSingleOracle != 1 || row.Errors != 1 {
		t.Error(record.JSON(board))
	}
	for _, r := range server.Requests() {
		if r.Fields["tools"] != nil || len(r.Messages) > 2 && !strings.HasPrefix(r.Messages[0].Content, "# Tools\n<tools>") {
			t.Fatalf("%v\n%s", r.Fields["tools"], r.Messages[0].Content)
		}
	}
	if shown := string(harness(t, "show", out, "sb_ns")); !strings.Contains(shown, "The pack asks for greet.") || !strings.Contains(shown, "/root\n") {
		t.Error(shown)
	}
	if said := ends(t, 2, args...); !strings.Contains(said, "as-published") {
		t.Error("resumed otherwise than as published:", said)
	}
}

func TestRealPackCheckNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	packtest.Write(t, dir, append(slices.Clip(packtest.Small), packtest.Task{Split: packtest.Eval70, Bench: "swe_lite", ID: "demo__absent-1"}))
	judged, err := os.ReadFile(filepath.Join(dir, "datasets/claw-eval/tasks/refund_letter/task.yaml"))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "datasets/claw-eval/tasks/T2_refund/task.yaml"), judged, 0o644)
	}
	for _, name := range []string{"datasets/terminal-bench-v2/hello", packtest.Sets + "eval70_final_v8prod_fixed4/skills/way-greet"} {
		if err == nil {
			err = os.RemoveAll(filepath.Join(dir, name))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	said := ends(t, 1, onPack("tasks check --dry-run", dir)...)
	for _, want := range []string{"protocol 385", "tb2/hello", "skill way-greet", "demo_s_absent-1", "needs a judge"} {
		if !strings.Contains(strings.Join(strings.Fields(said), " "), want) {
			t.Errorf("%q is not in:\n%s", want, said)
		}
	}
}

// The shipped model knows only the words of its own suite, so the training tasks borrow those.
func TestRealPackIsTrainedOn(t *testing.T) {
	t.Parallel()
	dir, out, prompt := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "prompt")
	mini, err := builtin.Generate(builtin.Options{Split: builtin.Train, Terse: true})
	if err != nil {
		t.Fatal(err)
	}
	all := slices.Clone(packtest.Small)
	for i := range all {
		if all[i].Split == packtest.Train {
			all[i].Like = mini.Tasks()[40*i]
		}
	}
	packtest.Write(t, dir, all)
	if err := os.WriteFile(prompt, []byte(agent.TersePrompt), 0o644); err != nil {
		t.Fatal(err)
	}
	var run struct{ Steps []record.Step }
	steps := harness(t, onPack("train --policy builtin:sft --steps 1 --prompts 4 --oversample 1 --group-size 4 --max-turns 1 --max-tokens 64 --format json",
		dir, "--prompt", prompt, "--out", out)...)
	if err := json.Unmarshal(steps, &run); err != nil || len(run.Steps) != 1 {
		t.Fatalf("%v\n%s", err, steps)
	}
	if step := run.Steps[0]; step.Trials != 16 || step.Errors != 0 || step.OracleExposure == 0 || step.GradientNorm == 0 || step.Skipped != "" {
		t.Error(string(steps))
	}
	t.Log(record.JSON(run.Steps[0]))
}
