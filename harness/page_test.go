package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
)

// markup would be an element, a formula, a command or an escape sequence wherever it did not stay text.
const markup = `=1+1|</script></title></text>"'><img src=x onerror="window.ran=1">]]><!--\input{x}` + "\x1b[2J\u202e"

// awkwardTalk has markup throughout, a call written as text, one with broken arguments, an empty reply, and a call with no result.
func awkwardTalk(own string) []record.Message {
	const written = `<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>`
	return []record.Message{
		{Role: record.System, Content: "sesame " + markup},
		{Role: record.User, Content: markup},
		{Role: record.Assistant, Content: "Look. " + written, Reasoning: markup, Calls: []record.Call{
			{ID: "1", Name: "read", Arguments: `{"path": "a"}`, Span: record.Extent{Offset: 6, Length: int64(len(written))}},
		}},
		{Role: record.Tool, CallID: "1", Content: markup + " " + own},
		{Role: record.Assistant, Calls: []record.Call{{ID: "2", Name: markup, Arguments: `{"broken`}}},
		{Role: record.Tool, CallID: "2", Content: "no such tool"},
		{Role: record.Assistant},
		{Role: record.User, Content: "Done?"},
		{Role: record.Assistant, CutOff: true, Calls: []record.Call{{ID: "3", Name: "exec", Arguments: `{"n": 12345678901234567890}`}}},
	}
}

// awkwardRun stores three tasks. The policy named with markup passes the first, and reads a skill named so in the others.
// The policy "plain" passes all, or has an error with no messages in the last.
func awkwardRun(t *testing.T, withError bool) string {
	t.Helper()
	run := &record.Run{
		Format: 1, Suite: markup, Note: markup, Shard: record.Shard{Count: 1}, Conditions: []string{"mixed"},
		Policies: []record.Policy{{Name: markup, Settings: map[string]string{markup: markup}}, {Name: "plain"}},
		Tasks:    []record.TaskInfo{{Benchmark: "a", Task: "one", Repeats: 1}, {Benchmark: "a", Task: "two", Repeats: 1}, {Benchmark: markup, Task: "../" + markup, Repeats: 1}},
	}
	w, err := store.Begin(t.TempDir(), run)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	slate := []record.Offer{{Skill: markup, Category: record.Misleading}, {Skill: "right", Category: record.Oracle}}
	for _, policy := range run.Policies {
		for i, task := range run.Tasks {
			trial := record.Trial{
				Key:    record.Key{Policy: policy.Name, Condition: "mixed", Benchmark: task.Benchmark, Task: task.Task},
				Status: record.Passed, Reward: new(1.0), Turns: 4, Slate: slate, Reads: []record.Read{{Offer: slate[1], Turn: 1}},
				Tokens: record.Tokens{Prompt: 1000, Completion: 100}, Messages: awkwardTalk("needle-" + task.Task),
			}
			if policy.Name == markup && i > 0 {
				trial.Status, trial.Reward, trial.Detail, trial.Reads[0].Offer = record.Failed, new(0.0), markup, slate[0]
			} else if withError && i == 2 {
				trial = record.Trial{Key: trial.Key, Status: record.Error}
			}
			if err := w.Append(trial); err != nil {
				t.Fatal(err)
			}
		}
	}
	return w.Dir
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestMarkupStaysTextInPlotsAndPage(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	harness(t, "report", awkwardRun(t, false), "--html", filepath.Join(out, "page.html"), "--svg", out, "--price", "1,2")
	page := string(contentOf(t, filepath.Join(out, "page.html")))
	if strings.Count(page, "</script>") != 1 || strings.Contains(page, "<img") || strings.ContainsAny(page, "\x1b\u202e") {
		t.Error("markup has reached the page")
	}
	for _, name := range []string{"success", "tokens", "cost", "differences-1", "category", "position", "oracle-position"} {
		decoder, text := xml.NewDecoder(bytes.NewReader(contentOf(t, filepath.Join(out, name+".svg")))), ""
		for token, err := decoder.Token(); !errors.Is(err, io.EOF); token, err = decoder.Token() {
			if err != nil {
				t.Fatal(name, err)
			}
			switch token := token.(type) {
			case xml.CharData:
				text += string(token)
			case xml.StartElement:
				if !slices.Contains([]string{"svg", "rect", "line", "polyline", "circle", "text", "title"}, token.Name.Local) {
					t.Errorf("%s has the element %s", name, token.Name.Local)
				}
			}
		}
		if !strings.Contains(text, `<img src=x onerror="window.ran=1">`) {
			t.Errorf("%s lacks the policy's name: %s", name, text)
		}
	}
}

func TestMarkupStaysTextInTables(t *testing.T) {
	t.Parallel()
	run := awkwardRun(t, false)
	for format, forbidden := range map[string][]string{
		"table": nil, "markdown": {"<img", "1|<"}, "latex": {`\input{x}`}, "csv": {"\n=", ",=", "\n\"=", `,"=`},
	} {
		for _, args := range [][]string{{"report", run, "--wide"}, {"show", run, "--list"}} {
			got := string(harness(t, append(args, "--format", format)...))
			if format == "latex" {
				got = regexp.MustCompile(`(?m)^%.*`).ReplaceAllString(got, "") // a comment is not run
			}
			for _, text := range append(forbidden, "\x1b", "\u202e") {
				if strings.Contains(got, text) || !strings.Contains(got, "=1+1") {
					t.Errorf("%s in %s has %q, or lacks the name:\n%s", args[0], format, text, got)
				}
			}
		}
	}
}

func TestPricesAreByPolicy(t *testing.T) {
	t.Parallel()
	got := rows(t, "report", awkwardRun(t, false), "--price", "plain=2,10", "--price", "1,0")
	if *got[0].Cost != 0.001 || *got[1].Cost != 0.003 {
		t.Errorf("costs %v and %v", *got[0].Cost, *got[1].Cost)
	}
}

func TestReportsCountErrorsApart(t *testing.T) {
	t.Parallel()
	run := awkwardRun(t, true)
	report := exec.CommandContext(t.Context(), "harness", "report", run, "--format", "json")
	printed, _ := report.Output()
	var board score.Board
	if err := json.Unmarshal(printed, &board); err != nil || report.ProcessState.ExitCode() != 3 {
		t.Fatal(err, report.ProcessState)
	}
	if r := board.Rows[1]; r.Trials != 3 || r.Errors != 1 || !r.Incomplete || *r.Success.Success != 1 || *r.OracleExposure != 1 || r.Benchmarks[markup].Success != nil {
		t.Errorf("the error is in a rate: %s", printed)
	}
	gate := exec.CommandContext(t.Context(), "harness", "compare", run, run)
	if said, _ := gate.CombinedOutput(); gate.ProcessState.ExitCode() != 2 || !bytes.Contains(said, []byte("has 1 errors")) {
		t.Errorf("the gate judged a row with an error: %s", said)
	}
}

func TestABaselinePastTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "baseline.json")
	if err := errors.Join(os.WriteFile(file, nil, 0o644), os.Truncate(file, 256<<20+1)); err != nil {
		t.Fatal(err)
	}
	if said, err := exec.CommandContext(t.Context(), "harness", "baseline", file).CombinedOutput(); err == nil || !bytes.Contains(said, []byte("limit")) {
		t.Errorf("%v: %s", err, said)
	}
}
