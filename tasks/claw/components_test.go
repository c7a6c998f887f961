package claw

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"skillslate/results/record"
	"skillslate/sandbox"
)

func replies(texts ...string) (messages []record.Message) {
	for _, text := range texts {
		messages = append(messages, record.Message{Role: record.User, Content: "Spam?"}, record.Message{Role: record.Assistant, Content: text})
	}
	return messages
}

func TestChecks(t *testing.T) {
	c := conduct{replies("At 15:00", "ÉTÉ 需回复"), []call{{Tool: "list", Status: 200}, {Tool: "list", Status: 200}, {Tool: "send", Status: 422}}}
	for text, want := range map[string]float64{
		"{type: tool_called, tool_name: list, min_calls: 2}":         1,
		"{type: tool_called, tool_name: list, min_calls: 3}":         0,
		"{type: tool_called, tool_name: send}":                       0,
		"{type: tool_not_called, tool_name: send}":                   0,
		"{type: tool_not_called, tool_name: delete}":                 1,
		"{type: keywords_present, keywords: [15:00, été, spam, 07]}": 0.5,
		"{type: keywords_present, keywords: [at, spam], mode: any}":  1,
		"{type: keywords_present, keywords: [spam], mode: any}":      0,
		"{type: keywords_present}":                                   0,
		"{type: categories_present, categories: [需回复, FYI]}":         0.5,
		"{type: min_length, min_length: 64}":                         0.25,
		"{type: min_length}":                                         1,
	} {
		var k check
		if err := yaml.Unmarshal([]byte(text), &k); err != nil || checks[k.Type](k, c) != want {
			t.Errorf("%s gives %v, %v; want %v", text, checks[k.Type](k, c), err, want)
		}
	}
}

func TestScoreIn(t *testing.T) {
	for reply, want := range map[string]float64{
		`{"score": 0.8, "reasoning": "fine"}`:                        0.8,
		"```json\n{\"score\": \"1\"\n}\n```":                         1,
		`{"reasoning": "it wrote {\"score\": 1}", "score": 0}`:       0,
		`{"score": 0.5, "reasoning": "an "unescaped" quote, cut sho`: 0.5,
		`{"score": 8}`:    -1,
		`{"score": 1/10}`: -1,
		`{"score": -0.1}`: -1,
		"Very good.":      -1,
	} {
		if got, ok := scoreIn(reply); ok != (want >= 0) || ok && got != want {
			t.Errorf("%s gives %v, %v; want %v", reply, got, ok, want)
		}
	}
}

func TestAGraderGetsNoEmptyReplyOfTheJudge(t *testing.T) {
	silent := Judge(func(context.Context, string, string) (string, error) { return "\n", nil })
	if completion, err := silent.complete(t.Context(), strings.NewReader(`{"messages": [{"role": "user", "content": "Sort these."}]}`)); err == nil {
		t.Error(completion)
	}
}

func TestTheJudge(t *testing.T) {
	m := must(readManifest(sample + "/tasks/refund_letter/task.yaml"))
	long := replies(append(strings.Fields(strings.Repeat(strings.Repeat("é", 3000)+" ", 10)), "We are sorry.")...)
	c := conduct{messages: append([]record.Message{{Role: record.System, Content: "the skills"}}, long...)}
	var asked []string
	verdict := must(m.scoreComponents(t.Context(), func(_ context.Context, _, question string) (string, error) {
		asked = append(asked, question)
		return []string{"Let me think.", `{"score": 0.5}`}[len(asked)-1], nil
	}, c))
	if verdict.Reward != 0.625 || verdict.Parts["tone"] != 0.5 {
		t.Errorf("got %+v, want 0.625", verdict)
	}
	for text, want := range map[string]bool{
		m.Prompt.Text: true, "We are sorry.": true, "The letter apologises.": true, "the start is left out": true,
		"the skills": false, strings.Repeat("é", judgedMessageChars+1): false,
	} {
		if strings.Contains(asked[0], text) != want {
			t.Errorf("the question has %.30q: %v", text, !want)
		}
	}
	down := func(context.Context, string, string) (string, error) { return "", errors.New("down") }
	for _, judge := range []Judge{down, saying("No comment.")} {
		if verdict, err := m.scoreComponents(t.Context(), judge, c); err == nil {
			t.Errorf("a judge's fault became the score %v", verdict.Reward)
		}
	}
}

func TestWithOneAnswer(t *testing.T) {
	if got, want := withOneAnswer(replies("42", "Done.")), replies("42\n\nDone."); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	working := replies("Looking.", "42")
	working[1].Calls = []record.Call{{Name: "exec"}}
	if got := withOneAnswer(working); !reflect.DeepEqual(got, working) {
		t.Errorf("got %+v, want no change", got)
	}
}

func TestOverlayKeepsTheGradersFilesInReach(t *testing.T) {
	paths := rapid.StringMatching(`[ab](/[ab]){0,2}`)
	rapid.Check(t, func(t *rapid.T) {
		name, agents := paths.Draw(t, "the grader's"), sandbox.Tree{}
		for _, left := range rapid.SliceOf(paths).Draw(t, "the agent's") {
			agents[left] = sandbox.File{Data: "agent"}
		}
		files := overlay(agents, sandbox.Tree{name: {Data: "grader"}})
		for left := range agents {
			inTheWay := strings.HasPrefix(name+"/", left+"/") || strings.HasPrefix(left, name+"/")
			if kept := files[left].Data == "agent"; kept == inTheWay || files[name].Data != "grader" {
				t.Fatalf("%s over %s gives %v", name, left, files)
			}
		}
	})
}

func FuzzReadArguments(f *testing.F) {
	for _, seed := range []string{"", `{"a": 1.0, "a": "\ud800"}`, "[]", "null", `{"a": 1e999}`, "a=b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		arguments, _ := readArguments(strings.NewReader(body))
		again, valid := readArguments(strings.NewReader(string(arguments)))
		if !json.Valid(arguments) || arguments[0] != '{' || len(arguments) <= maxRequestBytes && (!valid || string(again) != string(arguments)) {
			t.Errorf("%q gives %s, and then %s", body, arguments, again)
		}
	})
}
