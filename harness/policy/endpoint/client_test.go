package endpoint

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"skillslate/harness/policy"
	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

func TestRetriesAreShownAndBounded(t *testing.T) {
	t.Parallel()
	server := always(mock.Refuse(503, "overloaded"))
	e, log := connect(t, server, Options{})
	answer, err := reply(t, e, opening)
	if err == nil || errors.Is(err, policy.ErrRefused) || len(server.Requests()) != attempts || answer.Retries != 2 ||
		strings.Count(log.String(), "503: overloaded; retry") != 2 {
		t.Errorf("%v after %d requests; log:\n%s", err, len(server.Requests()), log)
	}
}

func TestRetryAfterIsKept(t *testing.T) {
	t.Parallel()
	server := &mock.Server{}
	server.Answer = func(mock.Request) mock.Reply {
		if len(server.Requests()) == 1 {
			return mock.Reply{Status: 429, Header: map[string]string{"Retry-After-Ms": "200", "Retry-After": "60"}}
		}
		return mock.Say("hi")
	}
	e, log := connect(t, server, Options{})
	if answer, err := reply(t, e, opening); err != nil || answer.Retries != 1 || answer.Lost == 0 || !strings.Contains(log.String(), "in 200ms") {
		t.Errorf("%+v, %v; log: %s", answer, err, log)
	}
}

func TestOverflowIsNotRetried(t *testing.T) {
	for name, refusal := range map[string]mock.Reply{
		"OpenAI":    {Status: 400, Body: `{"error": {"message": "too long", "code": "context_length_exceeded"}}`},
		"vLLM":      {Status: 400, Body: `{"object": "error", "message": "This model's maximum context length is 4096 tokens.", "code": 400}`},
		"SGLang":    {Status: 400, Body: `{"message": "The input (9000 tokens) is longer than the model's context length (4096 tokens)."}`},
		"Ollama":    mock.Refuse(400, "the prompt is longer than the context length currently available to the model"),
		"llama.cpp": {Status: 500, Body: `{"error": {"code": 500, "message": "no room", "type": "exceed_context_size_error", "n_ctx": 8192}}`},
	} {
		server := always(refusal)
		e, _ := connect(t, server, Options{})
		if _, err := reply(t, e, opening); !errors.Is(err, policy.ErrOverflow) || len(server.Requests()) != 1 {
			t.Errorf("%s: %v after %d requests", name, err, len(server.Requests()))
		}
	}
}

func TestAReplyIsBoundedOnceItIsUnpacked(t *testing.T) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	if _, err := zipped.Write(make([]byte, maxReplySize+1)); errors.Join(err, zipped.Close()) != nil {
		t.Fatal(err)
	}
	e, _ := connect(t, always(mock.Reply{Status: 200, Header: map[string]string{"Content-Encoding": "gzip"}, Body: packed.String()}), Options{})
	if _, err := reply(t, e, opening); err == nil || !strings.Contains(err.Error(), "over 16 MiB") {
		t.Error(err)
	}
}

func TestTimeoutIsANumberOfSeconds(t *testing.T) {
	for text, want := range map[string]time.Duration{"": 300 * time.Second, "1.5": 1500 * time.Millisecond, "5m": 0, "0": 0, "NaN": 0, "86401": 0} {
		s, err := ParseServer("openai:m@http://a", "", func(name string) string { return map[string]string{timeoutVariable: text}[name] })
		if (err != nil) != (want == 0) || err == nil && s.timeout != want {
			t.Errorf("%q: %v, %v", text, s.timeout, err)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"choices": [{"message": {"content": [{"text": "<think>a</think>{}"}], "tool_calls": [{"function": {"arguments": {}}}]}}], "usage": {"prompt_tokens": 1}}`)
	f.Add(`{"error": {"message": "sk-test\\/0123456789", "code": 1}, "data": [{"index": 0, "embedding": [1]}], "results": [{"score": 1}]}`)
	redact := redactor([]string{key}, isNoWord)
	f.Fuzz(func(t *testing.T, body string) {
		body = redact(body)
		var failed failure
		failed.read(&http.Response{StatusCode: http.StatusBadRequest}, body)
		seen := []any{failed.Error()}
		if answer := (completion{}); json.Unmarshal([]byte(body), &answer) == nil && answer.whole() {
			var object any
			err := DecodeObject(answer.message().Content, &object)
			seen = append(seen, wire.AsMade([]record.Message{answer.message()}), object, fmt.Sprint(err))
		}
		var vectors embeddings
		var scores ranking
		_, _ = json.Unmarshal([]byte(body), &vectors), json.Unmarshal([]byte(body), &scores) // what was read must be safe to use
		if all := record.JSON(append(seen, vectors.vectors(1), scores.scores(1))); strings.Contains(all, key) && !strings.Contains(body, "[") {
			t.Fatal(all) // only parts of a list can be joined into a key
		}
	})
}
