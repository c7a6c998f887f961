package serve

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

const (
	chatPath     = "/v1/chat/completions"
	withTools    = `"tools": [{"type": "function", "function": {"name": "read"}}]`
	promptTokens = 7
)

// A fake streams a text, a character to a token, and then ends as it is told to.
type fake struct {
	Sampling
	text      string
	then      func(context.Context) error
	maxTokens int
}

func (f fake) model(sampling Sampling) policy.Policy {
	f.Sampling = sampling
	return f
}

func (f fake) Start(_ context.Context, setup policy.Setup) (policy.Chat, error) {
	f.maxTokens = setup.MaxTokens
	return f, nil
}

func (f fake) Reply(ctx context.Context, _ []record.Message) (reply policy.Reply, err error) {
	tokens := strings.Split(f.text, "")
	reply = policy.Reply{PromptTokens: promptTokens, CompletionTokens: min(len(tokens), f.maxTokens), Message: record.Message{CutOff: len(tokens) > f.maxTokens}}
	for _, token := range tokens[:reply.CompletionTokens] {
		f.Stream(token, false)
	}
	if f.then != nil {
		err = f.then(ctx)
	}
	return reply, err
}

func untilCancelled(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func start(t *testing.T, f fake, key string) string {
	server := httptest.NewServer(Server{Model: f.model, Name: "tiny", Key: key, MaxRequests: 1, Logf: t.Logf}.handler())
	t.Cleanup(server.Close)
	return server.URL
}

// open posts a body, or gets if there is none. headers are names and values in turn.
func open(t *testing.T, url, body string, headers ...string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if body == "" {
		request.Method = http.MethodGet
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func ask(t *testing.T, url, body string, headers ...string) (status int, answer string) {
	t.Helper()
	response := open(t, url, body, headers...)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(data)
}

type outcome struct{ reasoning, content, calls, reason string }

// addUp reads a plain reply or the events of a stream, whose calls must all have ids of their own.
func addUp(t *testing.T, answer string) (got map[int]outcome, cost usage) {
	t.Helper()
	got, ids := map[int]outcome{}, map[string]bool{"": true}
	for event := range strings.SplitSeq(strings.TrimSuffix(answer, "\n\ndata: [DONE]\n\n"), "\n\n") {
		var chunk struct {
			Choices []struct {
				Index          int
				Message, Delta *delta
				Reason         string `json:"finish_reason"`
			}
			Usage usage
		}
		if err := json.Unmarshal([]byte(strings.TrimPrefix(event, "data: ")), &chunk); err != nil {
			t.Fatalf("%v: %s", err, answer)
		}
		for _, c := range chunk.Choices {
			d, sum := c.Delta, got[c.Index]
			if d == nil {
				d = c.Message
			}
			for _, call := range d.Calls {
				if ids[call.ID] {
					t.Errorf("the id %q is not unique", call.ID)
				}
				ids[call.ID], sum.calls = true, sum.calls+call.Function.Name+record.ArgumentText(call.Function.Arguments)
			}
			got[c.Index] = outcome{sum.reasoning + d.Reasoning, sum.content + d.Content, sum.calls, c.Reason}
		}
		cost = chunk.Usage
	}
	return got, cost
}

func TestRepliesPlainAndStreamed(t *testing.T) {
	const read = `read{"path": "/a"}`
	for name, c := range map[string]struct {
		fake
		fields string
		want   outcome
		tokens int // if not all
	}{
		"text":           {fake{text: " A < b \n"}, withTools, outcome{"", " A < b \n", "", "stop"}, 0},
		"nothing":        {fake{}, withTools, outcome{reason: "stop"}, 0},
		"reasoning":      {fake{text: "<think>\n" + readCall + "\n</think>\n\nNo."}, withTools, outcome{readCall, "No.", "", "stop"}, 0},
		"calls":          {fake{text: "So:\n" + readCall + "\n" + readCall + " Done\n"}, withTools, outcome{"", "So: Done", read + read, "tool_calls"}, 0},
		"tagged call":    {fake{text: taggedCall}, withTools, outcome{"", "", `exec{"command":"ls"}`, "tool_calls"}, 0},
		"odd arguments":  {fake{text: `<tool_call>{"name":"a","arguments":[1]}</tool_call>`}, withTools, outcome{"", "", "a[1]", "tool_calls"}, 0},
		"one call":       {fake{text: readCall + readCall}, withTools + `, "parallel_tool_calls": false`, outcome{"", "", read, "tool_calls"}, 0},
		"calls declined": {fake{text: readCall}, withTools + `, "tool_choice": "none"`, outcome{"", readCall, "", "stop"}, 0},
		"cut off":        {fake{text: readCall}, withTools + `, "max_completion_tokens": 12`, outcome{"", "<tool_call>{", "", "length"}, 12},
		"stop":           {fake{text: "a, b; c", then: untilCancelled}, `"stop": ["b;", "c"], "max_tokens": 6`, outcome{"", "a, ", "", "stop"}, 5},
	} {
		t.Run(name, func(t *testing.T) {
			if c.tokens == 0 {
				c.tokens = len(c.text)
			}
			url := start(t, c.fake, "") + chatPath
			for _, mode := range []string{`"stream": false`, `"stream": true, "stream_options": {"include_usage": true}`} {
				_, answer := ask(t, url, with(c.fields+`, "n": 2, `+mode))
				got, cost := addUp(t, answer)
				if !reflect.DeepEqual(got, map[int]outcome{0: c.want, 1: c.want}) || cost != (usage{promptTokens, 2 * c.tokens, promptTokens + 2*c.tokens}) {
					t.Errorf("%s: %+v, %+v", mode, got, cost)
				}
			}
		})
	}
}

func TestFailuresOfTheModel(t *testing.T) {
	for _, c := range []struct {
		text   string
		err    error
		status int
		want   string
	}{
		{"", policy.ErrOverflow, 400, `{"error":{"code":"context_length_exceeded"`},
		{"", policy.Refusef("roles must alternate"), 400, `roles must alternate","param":"messages"`},
		{"", errors.New("no memory"), 500, `"type":"server_error"`},
		{"Hi", errors.New("no memory"), 200, `data: {"error":{"code":null,"message":"no memory"`},
	} {
		url := start(t, fake{text: c.text, then: func(context.Context) error { return c.err }}, "")
		if status, answer := ask(t, url+chatPath, with(`"stream": true`)); status != c.status || !strings.Contains(answer, c.want) || strings.Contains(answer, "[DONE]") {
			t.Errorf("%v: %d %s", c.err, status, answer)
		}
	}
}

func TestRoutesAndGuards(t *testing.T) {
	free, keyed, sound := start(t, fake{}, ""), start(t, fake{}, "secret"), with(`"n": 1`)
	for _, c := range []struct {
		url, body string
		headers   []string
		status    int
		want      string
	}{
		{free + "/v1/models", "", []string{"Host", "localhost:1"}, 200, `"id":"tiny"`},
		{free + "/health", "", []string{"Host", "[::1]:1"}, 200, "ok"},
		{free + "/chat/completions", sound, nil, 404, chatPath},
		{free + chatPath, "{", nil, 400, "invalid_json"},
		{free + chatPath, strings.Repeat(" ", maxBodyBytes+1), nil, 413, "over 4 MiB"},
		{free + chatPath, sound, []string{"Sec-Fetch-Site", "cross-site"}, 403, "cross_origin"},
		{free + chatPath, sound, []string{"Origin", "http://page.test"}, 403, "cross_origin"},
		{free + chatPath, sound, []string{"Host", "page.test", "Sec-Fetch-Site", "same-origin"}, 403, "unknown_host"},
		{keyed + "/health", "", nil, 200, "ok"},
		{keyed + "/v1/models", "", nil, 401, "invalid_api_key"},
		{keyed + chatPath, sound, []string{"Authorization", "Bearer secre"}, 401, "invalid_api_key"},
		{keyed + chatPath, sound, []string{"Authorization", "Bearer secret", "Host", "proxy.test"}, 200, `"content":""`},
	} {
		if status, answer := ask(t, c.url, c.body, c.headers...); status != c.status || !strings.Contains(answer, c.want) {
			t.Errorf("%s %q: %d %s", c.url, c.headers, status, answer)
		}
	}
}

func TestClientThatLeavesFreesItsPlace(t *testing.T) {
	url, short := start(t, fake{text: "Hi.", then: untilCancelled}, "")+chatPath, with(`"stop": "."`)
	endless := open(t, url, with(`"stream": true`))
	status, answer := ask(t, url, short)
	if status != http.StatusTooManyRequests {
		t.Errorf("%d %s", status, answer)
	}
	endless.Body.Close()
	for status == http.StatusTooManyRequests {
		status, answer = ask(t, url, short)
	}
	if status != http.StatusOK {
		t.Errorf("%d %s", status, answer)
	}
}
