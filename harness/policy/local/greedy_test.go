//go:build real

package local_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"skillslate/harness/policy"
	"skillslate/harness/policy/local"
	"skillslate/kernels/cpu"
	"skillslate/results/record"
	"skillslate/trainer/hub"
	"skillslate/trainer/model"
	"skillslate/trainer/sampler"
)

func TestRealGreedyTextAgreesWithTransformers(t *testing.T) {
	const maxTokens = 20
	questions := []string{"What is the capital of France?", "List 12 things to see there."}
	succeed := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	dir, err := hub.Client{Getenv: os.Getenv}.Fetch(t.Context(), "HuggingFaceTB/SmolLM2-135M-Instruct")
	succeed(err)
	peer := exec.CommandContext(t.Context(), os.Getenv("PEER_PYTHON"), append([]string{"testdata/greedy.py", dir, strconv.Itoa(maxTokens)}, questions...)...)
	peer.Stderr = t.Output()
	out, err := peer.Output()
	if err != nil {
		t.Fatalf("transformers in $PEER_PYTHON: %v", err)
	}
	var want []string
	succeed(json.Unmarshal(out, &want))

	device, err := cpu.New(cpu.Options{})
	succeed(err)
	defer device.Close()
	source, err := model.Open(model.Folder{FS: os.DirFS(dir), ID: dir}, nil)
	succeed(err)
	format, err := local.NewFormat(source)
	succeed(err)
	m, err := source.Load(device, model.Options{})
	succeed(err)
	chat, err := local.Policy{Format: *format, Sampler: sampler.New(m)}.Start(t.Context(), policy.Setup{MaxTokens: maxTokens})
	succeed(err)
	var messages []record.Message
	for i, question := range questions {
		messages = append(messages, record.Message{Role: record.User, Content: question})
		reply, err := chat.Reply(t.Context(), messages)
		succeed(err)
		if messages = append(messages, reply.Message); reply.Message.Content != want[i] || want[i] == "" {
			t.Errorf("turn %d:\ngot  %q\nwant %q", i+1, reply.Message.Content, want[i])
		}
	}
}
