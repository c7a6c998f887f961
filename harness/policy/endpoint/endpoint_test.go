package endpoint

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"strings"
	"testing"
	"time"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

const key = "sk-test/0123456789"

var (
	setup   = policy.Setup{Tools: agent.Tools, MaxTokens: 8192}
	opening = []record.Message{{Role: record.System, Content: "Be brief."}, {Role: record.User, Content: strings.Repeat("Do it now. ", 20)}}
)

func always(reply mock.Reply) *mock.Server {
	return &mock.Server{Answer: func(mock.Request) mock.Reply { return reply }}
}

// keyed is an environment that has only a key.
func keyed(key string) func(string) string {
	return func(name string) string { return map[string]string{defaultKeyVariable: key}[name] }
}

func connect(t *testing.T, server *mock.Server, options Options) (*Endpoint, *strings.Builder) {
	t.Helper()
	parsed, err := ParseServer("openai:m", server.Start(t), keyed(key))
	if err != nil {
		t.Fatal(err)
	}
	said := &strings.Builder{}
	options.Logf = log.New(said, "", 0).Printf // which takes turns
	e := New(parsed, options)
	e.client.firstWait = time.Millisecond
	return e, said
}

func reply(t *testing.T, e *Endpoint, messages []record.Message) (policy.Reply, error) {
	return (&chat{Endpoint: e, setup: setup}).Reply(t.Context(), messages)
}

func last(server *mock.Server) mock.Request {
	requests := server.Requests()
	for i := len(requests) - 1; ; i-- {
		if requests[i].IsTurn() {
			return requests[i]
		}
	}
}

func TestRequestHasTheProtocolsSampling(t *testing.T) {
	server := always(mock.Say("hi"))
	e, _ := connect(t, server, Options{ExtraBody: map[string]any{"top_k": 20, "seed": nil}})
	answer, err := reply(t, e, opening)
	if err != nil || answer.PromptTokens == 0 || answer.CompletionTokens != 7 {
		t.Fatal(answer, err)
	}
	request := last(server)
	tools := len(request.Fields["tools"].([]any))
	delete(request.Fields, "tools")
	delete(request.Fields, "messages")
	const want = `{"chat_template_kwargs":{"enable_thinking":false},"max_tokens":8192,"model":"m","presence_penalty":1.5,"temperature":0.6,"top_k":20}`
	if got := record.JSON(request.Fields); got != want || tools != 4 || request.Header.Get("Authorization") != "Bearer "+key {
		t.Errorf("%s with %d tools and %v", got, tools, request.Header)
	}
}

func TestRoomForTheReplyShrinksToFit(t *testing.T) {
	server := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		if asked := r.Fields["max_tokens"].(float64); asked > 3000 {
			return mock.Refuse(400, fmt.Sprintf("maximum context length is 4000 tokens; you requested 1000 in the messages, %.0f in the completion", asked))
		}
		return mock.Say("hi")
	}}
	e, _ := connect(t, server, Options{})
	if _, err := reply(t, e, opening); err != nil || last(server).Fields["max_tokens"] != 2048.0 {
		t.Error(err, last(server).Fields["max_tokens"])
	}
}

func TestProbeDropsWhatIsRefusedAndRecordsIt(t *testing.T) {
	server := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		switch {
		case r.Fields["chat_template_kwargs"] != nil:
			return mock.Refuse(400, "Unknown parameter: 'chat_template_kwargs'.")
		case r.Fields["max_tokens"] != nil:
			return mock.Refuse(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
		case r.Fields["temperature"] != nil:
			return mock.Reply{Status: 400, Body: `{"error": {"message": "Only the default is supported.", "param": "temperature"}}`}
		}
		return mock.Say("OK")
	}}
	e, _ := connect(t, server, Options{})
	if err := e.Probe(t.Context(), setup, opening); err != nil {
		t.Fatal(err)
	}
	if _, err := reply(t, e, opening); err != nil || last(server).Fields["max_completion_tokens"] != 8192.0 ||
		e.Settings()["refused"] != `["chat_template_kwargs","max_tokens","temperature"]` {
		t.Error(err, e.Settings())
	}
	e, _ = connect(t, server, Options{Temperature: new(0.2)})
	if err := e.Probe(t.Context(), setup, opening); !errors.Is(err, policy.ErrRefused) || !strings.Contains(err.Error(), "--temperature") {
		t.Errorf("a temperature that the user asked for: %v", err)
	}
}

func TestProbeNamesTheFix(t *testing.T) {
	for fix, server := range map[string]*mock.Server{
		"OPENAI_API_KEY":        always(mock.Refuse(401, "Incorrect API key")),
		"--tools text":          always(mock.Refuse(400, `"auto" tool choice requires --enable-auto-tool-choice`)),
		"llama.cpp --jinja":     always(mock.Refuse(500, "tools param requires --jinja flag")),
		"--extra-body":          always(mock.Refuse(400, "Function tools with reasoning_effort are not supported")),
		"--base-url":            always(mock.Reply{Status: http.StatusNotFound, Body: "<html>"}),
		"--max-tokens":          always(mock.Refuse(400, "max_tokens is too large: 8192")),
		"--ctx-size":            always(mock.Refuse(400, "the request exceeds the available context size")),
		"no quota":              always(mock.Reply{Status: 429, Body: `{"error": {"code": "insufficient_quota"}}`}),
		"OLLAMA_CONTEXT_LENGTH": {Answer: always(mock.Say("OK")).Answer, Window: 500},
	} {
		e, _ := connect(t, server, Options{})
		long := []record.Message{opening[0], {Role: record.User, Content: strings.Repeat("word ", 800)}}
		if err := e.Probe(t.Context(), setup, long); !errors.Is(err, policy.ErrRefused) || !strings.Contains(err.Error(), fix) {
			t.Errorf("want %s: %v", fix, err)
		}
	}
}

// For any window and any size of result, the error comes on the very turn that loses a message, and not before.
func TestDroppedMessagesAreCaughtAtOnce(t *testing.T) {
	for _, window := range []int{1024, 2048, 4096} {
		for _, result := range []string{"ok", strings.Repeat("a few words ", 40), strings.Repeat(`{"k":1},`, 150), strings.Repeat("1234,", 900)} {
			honest := always(mock.Say("hi"))
			lossy := &mock.Server{Answer: honest.Answer, Window: window}
			var chats []policy.Chat
			for _, server := range []*mock.Server{honest, lossy} {
				e, _ := connect(t, server, Options{})
				chats = append(chats, &chat{Endpoint: e, setup: setup})
			}
			for messages := opening; ; {
				whole, err := chats[0].Reply(t.Context(), messages)
				if err != nil {
					t.Fatal(err)
				}
				_, err = chats[1].Reply(t.Context(), messages)
				if fits := whole.PromptTokens <= window; fits && err != nil && whole.PromptTokens < window-smallPad || !fits && err == nil {
					t.Errorf("%d tokens in a window of %d: %v", whole.PromptTokens, window, err)
				}
				if err != nil || t.Failed() {
					break
				}
				messages = append(messages[:len(messages):len(messages)],
					record.Message{Role: record.Assistant, Content: strings.Repeat("on we go ", 20)}, record.Message{Role: record.User, Content: result})
			}
		}
	}
}

func TestToolsThatAreIgnoredAreDescribed(t *testing.T) {
	for _, test := range []struct{ ignored, text, wantField, wantText bool }{
		{wantField: true}, {ignored: true, wantField: true, wantText: true}, {text: true, wantText: true},
	} {
		server := &mock.Server{Answer: always(mock.Say("OK")).Answer, IgnoreTools: test.ignored}
		e, _ := connect(t, server, Options{TextTools: test.text})
		err := e.Probe(t.Context(), setup, opening)
		_, replyErr := reply(t, e, opening)
		if r := last(server); errors.Join(err, replyErr) != nil ||
			(r.Fields["tools"] != nil) != test.wantField || strings.Contains(r.Messages[0].Content, "<tools>") != test.wantText {
			t.Errorf("%+v: %v, %v, %v", test, err, replyErr, r.Messages[0])
		}
	}
}

func TestRepliesInEveryShape(t *testing.T) {
	for want, said := range map[string]mock.Reply{
		`{"role":"","content":"","calls":[{"id":"c1","name":"exec","arguments":"{\"command\":\"ls\"}"}]}`: mock.Call("exec", map[string]string{"command": "ls"}),
		`{"role":"","content":"","calls":[{"id":"c1","name":"exec","arguments":"{\"comm"}]}`:              mock.Call("exec", `{"comm`),
		`{"role":"","content":"so","reasoning":"<tool_call>?"}`:                                           mock.Say("<think><tool_call>?</think>\nso"),
		`{"role":"","content":"No."}`: {Message: map[string]any{"content": nil, "refusal": "No."}},
		`{"role":"","content":"ab","reasoning":"hm"}`: {Message: map[string]any{
			"reasoning_content": "hm", "content": []any{map[string]string{"text": "a"}, map[string]string{"text": "b"}},
		}},
	} {
		e, _ := connect(t, always(said), Options{})
		if answer, err := reply(t, e, opening); err != nil || record.JSON(answer.Message) != want {
			t.Errorf("got %s, %v\nwant %s", record.JSON(answer.Message), err, want)
		}
	}
}

func TestHistoryAnswersCallsInTheirOwnForm(t *testing.T) {
	text := record.Extent{Length: 9}
	got := record.JSON(wire.AsMade([]record.Message{
		{Role: record.Assistant, Calls: []record.Call{{ID: "a", Name: "exec", Arguments: `{"comm`}}},
		{Role: record.Tool, Content: "1", CallID: "a"},
		{Role: record.Assistant, Content: "two calls", Calls: []record.Call{{ID: "b", Span: text}, {ID: "c", Span: text}}},
		{Role: record.Tool, Content: "2", CallID: "b"},
		{Role: record.Tool, Content: "3", CallID: "c"},
	}))
	const want = `[{"role":"assistant","content":"","tool_calls":[{"id":"a","type":"function","function":{"name":"exec","arguments":"{}"}}]},` +
		`{"role":"tool","content":"1","tool_call_id":"a"},{"role":"assistant","content":"two calls"},` +
		`{"role":"user","content":"<tool_response>\n2\n</tool_response>\n<tool_response>\n3\n</tool_response>"}]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRouter(t *testing.T) {
	var candidates []tasks.Entry
	for _, name := range []string{"pdf", "pdf-forms", "excel"} {
		candidates = append(candidates, tasks.Entry{Skill: skill.New(name, "About "+name, "", nil)})
	}
	for said, want := range map[string]int{`{"skill_name": "pdf"}`: 0, "I would take pdf-forms.": 1, "pdf or excel": -1, "none": -1} {
		server := always(mock.Say(said))
		e, _ := connect(t, server, Options{})
		got, err := e.Route(t.Context(), "Fill in the form", candidates)
		if err != nil || got != want {
			t.Errorf("%s: %d, %v", said, got, err)
		}
		if r := server.Requests()[0]; r.Fields["temperature"] != 0.0 || !strings.Contains(r.Messages[1].Content, "2. pdf-forms: About pdf-forms") {
			t.Errorf("asked %v", r.Fields)
		}
	}
}

func TestCallThatTheServerCannotParseIsTheModelsMistake(t *testing.T) {
	server := always(mock.Refuse(500, "error parsing tool call: raw='{\"comm'"))
	e, _ := connect(t, server, Options{})
	if answer, err := reply(t, e, opening); err != nil || len(answer.Message.Calls) != 1 || len(server.Requests()) != 1 {
		t.Error(answer, err)
	}
}

func TestOllamaIsToldInItsOwnWayNotToThink(t *testing.T) {
	for want, extra := range map[any]map[string]any{"none": nil, nil: {"chat_template_kwargs": map[string]any{"enable_thinking": true}}} {
		server := always(mock.Reply{Status: 200, Body: `{"system_fingerprint": "fp_ollama", "choices": [{"message": {"reasoning": "hm"}}]}`})
		e, _ := connect(t, server, Options{ExtraBody: extra})
		err := e.Probe(t.Context(), setup, opening)
		if _, replyErr := reply(t, e, opening); errors.Join(err, replyErr) != nil || last(server).Fields["reasoning_effort"] != want {
			t.Errorf("with %v: %v, %v, %v", extra, err, replyErr, e.Settings())
		}
	}
}
