//go:build real

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"skillslate/harness/agent"
	"skillslate/harness/author"
	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/trainer"
	"skillslate/trainer/credit"
	"skillslate/trainer/model/modeltest"
)

func TestRealTRLExampleHasOurLoss(t *testing.T) {
	m, groups := playGroups(t, 2)
	credits := ownCredit(t, "skillgate", groups)
	var batch []trainer.Trajectory
	for _, group := range groups {
		for _, trial := range group.Trials {
			trajectory := trainer.Trajectory{Credit: credits[len(batch)]}
			for _, message := range trial.Messages {
				if s := message.Sampled; s != nil {
					// As if an older policy had sampled them, so that the ratios are not 1 and some are clipped at each end.
					for i := range s.LogProbs {
						s.LogProbs[i] += float32(0.4 * math.Sin(float64(len(batch)+s.From+i)))
					}
					trajectory.Replies = append(trajectory.Replies, *s)
				}
			}
			batch = append(batch, trajectory)
		}
	}
	ours := modeltest.Must(trainer.Loss{Lambda: 0.2, Temperature: 1}.Accumulate(t.Context(), m, nil, batch))(t)
	squares := 0.0
	for _, value := range modeltest.Gradient(t, m) {
		squares += float64(value) * float64(value)
	}

	file, _ := tokenLines(t, groups)
	out := t.TempDir()
	cmd := exec.CommandContext(t.Context(), os.Getenv("PEER_PYTHON"), "-B", "testdata/skillgate_trl_step.py", startDir, file, out)
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("TRL in $PEER_PYTHON: %v\n%s", err, log)
	}
	var theirs struct{ Loss, Norm float64 }
	if err := json.Unmarshal(modeltest.Must(os.ReadFile(filepath.Join(out, "step.json")))(t), &theirs); err != nil {
		t.Fatal(err)
	}
	t.Logf("loss %.8f and gradient norm %.7f; in TRL %.8f and %.7f", ours.Loss, math.Sqrt(squares), theirs.Loss, theirs.Norm)
	if !(math.Abs(theirs.Loss/ours.Loss-1) < 1e-4 && math.Abs(theirs.Norm/math.Sqrt(squares)-1) < 1e-4) {
		t.Fail()
	}
}

func TestRealDocumentedRuleRuns(t *testing.T) {
	_, example, _ := strings.Cut(string(modeltest.Must(os.ReadFile("../docs/credit.md"))(t)), "```python\n")
	example, _, _ = strings.Cut(example, "```")
	script, batch := filepath.Join(t.TempDir(), "rule.py"), `
		{"group": 0, "reward": 1, "loss_mask": [1,0], "reads": []}
		{"group": 0, "reward": 1, "loss_mask": [1,1], "reads": [{"category": "oracle", "call": [0,2]}]}
		{"group": 0, "reward": null, "loss_mask": [1], "reads": []}`
	if err := os.WriteFile(script, []byte(example), 0o644); err != nil || strings.Count(example, "\n") > 10 {
		t.Fatal(err, example)
	}
	cmd := exec.CommandContext(t.Context(), "harness", "credit", "--method", fmt.Sprintf("exec:%q %q", os.Getenv("PEER_PYTHON"), script), "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(batch), t.Output()
	got := ""
	for line := range bytes.Lines(modeltest.Must(cmd.Output())(t)) {
		var c credit.Credit
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		got += fmt.Sprintf("%.2f %v; ", c.TaskAdvantage, c.TaskWeight)
	}
	if got != "0.05 [1 0]; -0.05 [1 1]; 0.00 [0]; " {
		t.Error(got)
	}
}

// Each task's solution must pass, and both doing nothing and following a misleading skill must fail.
func TestRealTasksThatNothingFitsAreSound(t *testing.T) {
	all := modeltest.Must(builtin.Generate(builtin.Options{Split: builtin.Eval, Abstain: true}))(t).Tasks()
	all = slices.DeleteFunc(all, func(task *tasks.Task) bool {
		_, has := task.Oracle()
		return has
	})
	runner := &eval.Runner{Sandbox: wasmtest.Start, Jobs: 2, Logf: t.Logf, Settings: agent.Settings{Prompt: agent.DefaultPrompt}}
	if report := modeltest.Must(author.PlanProofs(all).Check(t.Context(), runner, func(record.Trial) {}))(t); !report.Sound() || report.Tasks != 98 {
		t.Errorf("%+v", report)
	}
}
