//go:build real

package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"skillslate/harness/agent"
	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/trainer/model"
	"skillslate/trainer/model/modeltest"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/tokenizer"
)

// randomQwen35 saves a small model that has Qwen3.5's chat template, from TRL, and its way of splitting text.
func randomQwen35(t *testing.T) string {
	t.Helper()
	text := "The skill tea fits this task: coffee /root/.claude/skills/tea/SKILL.md I'LL पढ़ना เก็บ q\u0307 2026\r\n  " + record.JSON(agent.Tools)
	peer := exec.CommandContext(t.Context(), os.Getenv("PEER_PYTHON"), "-B", "testdata/qwen35_tokenizer.py")
	peer.Stdin, peer.Stderr = strings.NewReader(text), t.Output()
	var made struct {
		Tokenizer, Template string
		Size                int
		IDs                 []int32
	}
	modeltest.Must(0, json.Unmarshal(modeltest.Must(peer.Output())(t), &made))(t)

	config := maps.Clone(modeltest.Hybrid)
	config["vocab_size"], config["hidden_size"], config["num_hidden_layers"], config["num_attention_heads"] = made.Size, 32, 2, 2
	files := modeltest.Files(t, config)
	files["tokenizer.json"].Data, files["chat_template.jinja"].Data = []byte(made.Tokenizer), []byte(made.Template)
	files["tokenizer_config.json"].Data = []byte(`{"eos_token": "<|im_end|>"}`)
	if got := modeltest.Must(modeltest.Must(tokenizer.Load(files))(t).Encode(text))(t); !slices.Equal(got, made.IDs) {
		t.Errorf("ids %v, want %v", got, made.IDs)
	}
	return modeltest.Save(t, modeltest.Random(t, kernels.Reference{}, files, model.Options{}), safetensors.BF16)
}

// GRPO runs hot, so that some rollouts go wrong and it has something to learn from.
func TestRealQwen35LearnsToCallInItsOwnSyntax(t *testing.T) {
	dir := t.TempDir()
	modeltest.Must(0, os.CopyFS(dir, fstest.MapFS{
		"cases.yaml":             {Data: []byte("cases:\n- {prompt: Brew it, skill: tea}\n- {prompt: Brew that, skill: coffee}\n")},
		"skills/tea/SKILL.md":    {Data: []byte("---\nname: tea\ndescription: The task\n---\n")},
		"skills/coffee/SKILL.md": {Data: []byte("---\nname: coffee\ndescription: The task\n---\n")},
	}))(t)
	in := func(name string) string { return filepath.Join(dir, name) }
	command := func(args ...string) []string {
		return append(args, "--suite", in("cases.yaml"), "--skills", in("skills"))
	}
	harness(t, command("sft", "--method", "bc", "--policy", randomQwen35(t), "--steps", "100", "--batch", "2", "--rate", "2e-2", "--out", in("sft"))...)

	var run struct{ Steps []record.Step }
	modeltest.Must(0, json.Unmarshal(harness(t, command("train", "--policy", in("sft/model"), "--lora", "4", "--steps", "2", "--prompts", "2",
		"--temperature", "1.5", "--max-tokens", "80", "--rate", "1e-3", "--validate-every", "0", "--format", "json", "--out", in("grpo"))...), &run))(t)
	if last := run.Steps[1]; last.Skipped != "" || last.KL == 0 || last.RatioGap > 1e-4 {
		t.Errorf("the last step: %s", record.JSON(last))
	}

	for name, policy := range map[string][]string{"local": {in("grpo/model")}, "served": {"openai:qwen", "--base-url", served(t, in("grpo/model"))}} {
		harness(t, command(append([]string{"eval", "--repeats", "1", "--temperature", "0", "--max-tokens", "80", "--out", in(name), "--policy"}, policy...)...)...)
		transcripts := modeltest.Must(os.ReadFile(in(name + "/transcripts.jsonl")))(t)
		calls, tags := bytes.Count(transcripts, []byte(`"name":"read"`)), bytes.Contains(transcripts, []byte("function=read"))
		if calls != 2 || tags != (name == "local") {
			t.Errorf("%s: %d calls in %s", name, calls, transcripts)
		}
	}
}
