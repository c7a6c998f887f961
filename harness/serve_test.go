package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/trainer/model"
	"skillslate/trainer/model/modeltest"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/tokenizer"
)

// callingModel saves a model with random weights, most of whose tokens are whole calls. Like the shipped ones, it has one token for its tools.
func callingModel(t *testing.T) string {
	t.Helper()
	const template = `{% if tools %}<|tools|>{% endif %}{% for m in messages %}<|turn|>{{ m.role }}{{ m.content }}{% for call in m.tool_calls or [] %}` +
		`<tool_call>{{ call.function|tojson }}</tool_call>{% endfor %}{% endfor %}{% if add_generation_prompt %}<|turn|>assistant{% endif %}`
	recipe := tokenizer.Recipe{Size: 4096, Pattern: `[\s\S]`, Special: []string{"<|tools|>", "<|turn|>", "<|end|>"}}
	for i := range recipe.Size - 256 - len(recipe.Special) {
		recipe.Added = append(recipe.Added, fmt.Sprintf(`<tool_call>{"name": "exec", "arguments": {"command": "echo %d"}}</tool_call>`, i))
	}
	files := modeltest.Files(t, map[string]any{"vocab_size": recipe.Size, "num_hidden_layers": 1, "num_attention_heads": 2})
	files["tokenizer.json"].Data = modeltest.Must(tokenizer.Train(slices.Values([]string{"a"}), recipe))(t)
	files["chat_template.jinja"].Data = []byte(template)
	return modeltest.Save(t, modeltest.Random(t, kernels.Reference{}, files, model.Options{}), safetensors.F32)
}

// served returns the URL of a model's server, which must log nothing more, and end with status 0 when it is interrupted.
func served(t *testing.T, folder string, flags ...string) string {
	t.Helper()
	cmd := exec.Command("harness", append([]string{"serve", "--policy", folder, "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Env = append(os.Environ(), "KEY="+secret)
	pipe, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	log := bufio.NewReader(pipe)
	t.Cleanup(func() {
		if runtime.GOOS == "windows" { // which cannot send an interrupt
			_, _ = cmd.Process.Kill(), cmd.Wait()
			return
		}
		_ = cmd.Process.Signal(os.Interrupt) // Wait reports a server that has ended already
		rest, _ := io.ReadAll(log)
		if err := cmd.Wait(); err != nil || len(rest) > 0 {
			t.Errorf("the server ended with %v: %s", err, rest)
		}
	})
	line, err := log.ReadString('\n')
	url := regexp.MustCompile(` at (http://127.0.0.1:\d+/v1) on \S`).FindStringSubmatch(line)
	if url == nil || strings.Contains(line, secret) {
		t.Fatalf("%v: %s", err, line)
	}
	return url[1]
}

// played returns a run's trials and their calls, without the policy's name and the form that the calls came in.
func played(t *testing.T, policy ...string) (trials map[string]record.Trial, calls int) {
	t.Helper()
	dir := t.TempDir()
	harness(t, append([]string{
		"eval", "--suite", "builtin:mini", "--protocol", "all", "--shard", "0/100", "--condition", "mixed", "--temperature", "0",
		"--max-tokens", "1", "--max-turns", "3", "--out", dir,
	}, policy...)...)
	trials = storedTrials(t, dir)
	for name, trial := range trials {
		for i := range trial.Messages {
			m := &trial.Messages[i]
			for j := range m.Calls {
				m.Content, m.Calls[j].ID, m.Calls[j].Span = "", "", record.Extent{}
			}
			m.CallID, calls = "", calls+len(m.Calls)
		}
		trial.Policy, trial.Digest = "", ""
		trials[name] = trial
	}
	return trials, calls
}

func TestServedModelPlaysAsItsFolderDoes(t *testing.T) {
	t.Parallel()
	folder := callingModel(t)
	want, calls := played(t, "--policy", folder)
	got, _ := played(t, "--policy", "openai:tiny", "--base-url", served(t, folder))
	if len(got) != len(want) || calls < 2*len(want) || calls == 0 {
		t.Fatalf("%d trials, want %d, with %d calls", len(got), len(want), calls)
	}
	for name := range want {
		if !reflect.DeepEqual(got[name], want[name]) {
			t.Errorf("served:\n%+v\nfrom the folder:\n%+v", got[name], want[name])
		}
	}
}
