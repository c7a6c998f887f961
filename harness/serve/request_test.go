package serve

import (
	"net/http"
	"strings"
	"testing"

	"skillslate/kernels"
)

// with returns a sound request with more fields, which replace its own.
func with(fields string) string {
	return `{"model": "any", "messages": [{"role": "user", "content": "Hello"}], ` + fields + "}"
}

func TestRefusalsNameTheirField(t *testing.T) {
	for _, field := range []string{
		`"presence_penalty": 1.5`, `"frequency_penalty": -1`, `"logit_bias": {"1": 2}`, `"logprobs": true`, `"top_logprobs": 2`,
		`"response_format": {"type": "json_object"}`, `"modalities": ["audio"]`, `"reasoning_effort": "low"`, `"functions": []`, `"Seed": 1`,
		`"tool_choice": "required"`, `"tool_choice": {"type": "function", "function": {"name": "read"}}`,
		`"temperature": -1`, `"temperature": "1"`, `"top_p": 1.1`, `"top_k": -2`, `"n": 0`, `"n": 17`, `"seed": 1.5`, `"stream": 1`,
		`"max_tokens": 0`, `"max_completion_tokens": 1e30`, `"stop": ""`, `"stop": [1]`, `"stop": "` + strings.Repeat("a", 1025) + `"`,
		`"chat_template_kwargs": []`, `"stream_options": true`, `"tools": [{"type": "custom"}]`, `"tools": {}`,
		`"messages": null`, `"messages": [{"role": "robot"}]`, `"messages": [{"role": "user", "content": 1}]`,
		`"messages": [{"role": "user", "content": [{"type": "image_url"}]}]`,
		`"messages": [{"role": "user", "name": "Ann"}]`, `"messages": [{"role": "assistant", "function_call": {}}]`,
		`"tools": [{"type": "function", "function": {"name": "read", "strict": true}}]`,
	} {
		_, refused := parseRequest([]byte(with(field)))
		if refused == nil || refused.status != http.StatusBadRequest || strings.Split(refused.param, "[")[0] != strings.Split(field, `"`)[1] {
			t.Errorf("%s: %+v", field, refused)
		}
	}
}

func parsed(t *testing.T, fields string) *request {
	t.Helper()
	r, refused := parseRequest([]byte(with(fields)))
	if refused != nil {
		t.Fatalf("%s: %+v", fields, refused)
	}
	return r
}

func TestDraws(t *testing.T) {
	for fields, want := range map[string]kernels.Draw{
		`"temperature": 0.5, "top_p": 0.25, "top_k": 3`: {Temperature: 0.5, TopP: 0.25, TopK: 3},
		`"temperature": null, "top_k": -1`:              {Temperature: 1},
		`"temperature": 1e-40`:                          {},
		`"top_p": 0`:                                    {},
		`"presence_penalty": 0.0, "logprobs": false, "logit_bias": {}, "response_format": {"type": "text"}, "user": "u"`: {Temperature: 1},
	} {
		if got := parsed(t, fields).draw; got != want {
			t.Errorf("%s: %+v", fields, got)
		}
	}
}

func TestSeedIsRandomUnlessGiven(t *testing.T) {
	if given, a, b := parsed(t, `"seed": -7`).seed, parsed(t, `"n": 1`).seed, parsed(t, `"seed": null`).seed; given != -7 || a == b {
		t.Error(given, a, b)
	}
}

func FuzzParseRequest(f *testing.F) {
	f.Add(with(`"stop": "a", "n": 2, "tool_choice": "none", "tools": [{"function": {"name": "a"}}], "logit_bias": {}`))
	f.Add("null")
	f.Fuzz(func(t *testing.T, body string) {
		r, refused := parseRequest([]byte(body))
		if refused != nil && refused.status != http.StatusBadRequest || refused == nil && (len(r.messages) == 0 || r.choices < 1 || r.maxTokens < 1) {
			t.Fatalf("%+v, %+v", r, refused)
		}
	})
}
