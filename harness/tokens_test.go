package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/harness/policy/local"
	"skillslate/harness/train"
	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks/builtin"
	"skillslate/trainer"
	"skillslate/trainer/credit"
	"skillslate/trainer/model"
	"skillslate/trainer/model/modeltest"
	"skillslate/trainer/sampler"
)

const startDir = "../trainer/shipped/models/sft"

// playGroups has builtin:sft play some groups of four in the real sandbox.
func playGroups(t *testing.T, count int) (*model.Model, []trainer.Group) {
	source := modeltest.Must(model.Open(model.Folder{FS: os.DirFS(startDir), ID: startDir}, nil))(t)
	m := modeltest.Must(source.Load(modeltest.CPU(t), model.Options{Train: true}))(t)
	policy := local.Policy{Format: *modeltest.Must(local.NewFormat(source))(t), Sampler: sampler.New(m), Draw: kernels.Draw{Temperature: 1}}
	defer policy.Sampler.Reset()
	all := modeltest.Must(builtin.Generate(builtin.Options{Split: builtin.Validation, Terse: true}))(t).Tasks()
	rollouts := train.Rollouts{
		Runner: &eval.Runner{Sandbox: wasmtest.Start, Jobs: 16, Logf: t.Logf, Settings: agent.Settings{Prompt: agent.TersePrompt, Terse: true}},
		Player: &eval.Player{Policy: policy}, Tasks: all, Order: trainer.Order{Count: len(all)}, Condition: eval.Mixed, GroupSize: 4,
	}
	return m, modeltest.Must(rollouts.Play(t.Context(), 0, count))(t)
}

// A tokenLine is a trial as another trainer would hold it: one sequence, with a mask.
type tokenLine struct {
	Group    int            `json:"group"`
	Reward   *float64       `json:"reward"`
	Slate    []record.Offer `json:"slate"`
	TokenIDs []int32        `json:"token_ids"`
	LossMask []int          `json:"loss_mask"`
	LogProbs []float32      `json:"log_probs"`
}

func tokenLines(t *testing.T, groups []trainer.Group) (file string, lines []tokenLine) {
	var text bytes.Buffer
	for i, group := range groups {
		for _, trial := range group.Trials {
			line := tokenLine{Group: i, Reward: trial.Reward, Slate: trial.Slate}
			for _, message := range trial.Messages {
				if s := message.Sampled; s != nil {
					given := s.From - len(line.TokenIDs)
					line.TokenIDs, line.LossMask = s.Tokens, append(line.LossMask, make([]int, given)...)
					line.LogProbs = append(append(line.LogProbs, make([]float32, given)...), s.LogProbs...)
					for range s.LogProbs {
						line.LossMask = append(line.LossMask, 1)
					}
				}
			}
			lines = append(lines, line)
			text.WriteString(record.JSON(line) + "\n")
		}
	}
	file = filepath.Join(t.TempDir(), "tokens.jsonl")
	if err := os.WriteFile(file, text.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	return file, lines
}

// ownCredit is what train gives the groups, from the reads that the sandbox saw.
func ownCredit(t *testing.T, method string, groups []trainer.Group) []credit.Credit {
	var batch []credit.Rollout
	for i, group := range groups {
		for _, trial := range group.Trials {
			batch = append(batch, trainer.Spans(&trial))
			batch[len(batch)-1].Group = record.JSON(i)
		}
	}
	return modeltest.Must(credit.MethodNamed(method))(t).Assign(batch)
}

func TestTokensAloneGiveTheCreditThatTheSandboxDoes(t *testing.T) {
	t.Parallel()
	_, groups := playGroups(t, 4)
	file, lines := tokenLines(t, groups)
	answers := json.NewDecoder(bytes.NewReader(harness(t, "credit", "--method", "skillgate-abstain", "--tokenizer", startDir, file)))
	selected := 0.0
	for i, want := range ownCredit(t, "skillgate-abstain", groups) {
		var got credit.Credit
		if err := answers.Decode(&got); err != nil {
			t.Fatal(err)
		}
		generated := func(all []float64) (some []float64) {
			for token, value := range all {
				if lines[i].LossMask[token] == 1 {
					some = append(some, value)
				}
			}
			return some
		}
		got.TaskWeight, got.SelectorWeight, got.SelectorAdvantage = generated(got.TaskWeight), generated(got.SelectorWeight), generated(got.SelectorAdvantage)
		if selected += total(got.SelectorWeight); !reflect.DeepEqual(got, want) {
			t.Errorf("rollout %d:\n%v, want\n%v", i+1, got, want)
		}
	}
	if selected == 0 {
		t.Error("the selector channel was silent")
	}
}
