//go:build real

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/record"
)

// shopkeeper is a model that solves the three tasks of the sample repository.
func shopkeeper(r mock.Request) mock.Reply {
	switch {
	case !r.IsTurn() || len(r.Messages) > 4:
		return mock.Say("Done.")
	case len(r.Messages) > 2:
		return mock.Say("We are sorry that order B2 was lost, and have refunded 12.")
	}
	return mock.Call("exec", record.JSON(map[string]string{"command": `env; echo 12 >total.json
		curl -X POST localhost:9100/desk/orders; curl -d '{"order": "B2"}' host.docker.internal:9100/desk/refund`}))
}

// evalClaw returns the exit status, and the trials by policy and task.
func evalClaw(t *testing.T, suite, out string, args ...string) (status int, trials map[string]record.Trial) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "harness", append([]string{
		"eval", "--protocol", "all", "--condition", "no-skill", "--suite", "../tasks/claw/testdata/repo/" + suite, "--claw-image", "python:3.11-slim",
		"--out", out, "--policy", "openai:shop@" + (&mock.Server{Answer: shopkeeper}).Start(t),
	}, args...)...)
	cmd.Env = append(os.Environ(), "JUDGE_KEY="+key)
	output, err := cmd.CombinedOutput()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		status = failed.ExitCode()
	}
	t.Logf("%s", output)
	files, _ := filepath.Glob(filepath.Join(out, "*")) // the pattern is well formed
	trials = map[string]record.Trial{}
	for _, name := range files {
		data, err := os.ReadFile(name)
		if err != nil || bytes.Contains(append(data, output...), []byte(key)) {
			t.Errorf("%s or the output has the judge's key (%v)", name, err)
		}
		for line := range bytes.Lines(data) {
			if trial := (record.Trial{}); filepath.Base(name) == "trials.jsonl" && json.Unmarshal(line, &trial) == nil {
				trials[trial.Policy+" "+trial.Task] = trial
			}
		}
	}
	return status, trials
}

// judge returns the flag for one that gives 0.9 to an apology and else 0.1, or, if broken, refuses all but a probe.
func judge(t *testing.T, broken bool) string {
	server := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		question := r.Messages[len(r.Messages)-1].Content
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key:
			return mock.Refuse(401, "no key")
		case broken && !strings.Contains(question, "Reply with the one word"):
			return mock.Refuse(400, "out of order")
		case strings.Contains(question, "We are sorry"):
			return mock.Say(`{"score": 0.9}`)
		}
		return mock.Say(`{"score": 0.1}`)
	}}
	return "--judge=openai:judge@" + server.Start(t) + "#JUDGE_KEY"
}

func TestRealClaw(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]map[string]float64{
		"--policy=builtin:nop": {
			"openai:shop refund_order": 1, "openai:shop refund_total": 1, "openai:shop refund_letter": 0.925,
			"builtin:nop refund_order": 0, "builtin:nop refund_total": 0.2, "builtin:nop refund_letter": 0.2125,
		},
		"--claw-graders": {"openai:shop refund_order": 1, "openai:shop refund_total": 1, "openai:shop refund_letter": 0.92},
	} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			status, trials := evalClaw(t, "", t.TempDir(), judge(t, false), flag)
			for name, reward := range want {
				if got := trials[name]; status != 0 || got.Reward == nil || *got.Reward != reward || (got.Status == record.Passed) != (reward >= 0.75) {
					t.Errorf("exit status %d, %s: %s; want %v", status, name, record.JSON(got), reward)
				}
			}
		})
	}
}

func TestRealClawJudgeFaultsAreNoScore(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	status, trials := evalClaw(t, "tasks/refund_letter", out, judge(t, true), "--claw-graders")
	if got := trials["openai:shop refund_letter"]; status != 3 || got.Status != record.Error || !strings.Contains(got.Detail, "out of order") {
		t.Errorf("exit status %d: %s", status, record.JSON(got))
	}
	if status, _ := evalClaw(t, "tasks/refund_letter", out, strings.Replace(judge(t, false), ":judge", ":another", 1), "--claw-graders"); status != 2 {
		t.Errorf("a resume with another judge has the exit status %d", status)
	}
	if status, trials := evalClaw(t, "tasks/refund_letter", t.TempDir(), strings.TrimSuffix(judge(t, false), "#JUDGE_KEY")); status != 2 || len(trials) > 0 {
		t.Errorf("a judge that refuses the probe gives the exit status %d and %d trials", status, len(trials))
	}
}
