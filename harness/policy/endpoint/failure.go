package endpoint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"skillslate/harness/policy"
)

// A failure is a request that got no answer.
type failure struct {
	address    string
	wanted     string
	status     int   // 0 if there was no response
	cause      error // why not
	message    string
	labels     string // the error's code, type and param
	garbled    string // a body that is neither an answer nor an error, so its words may be the model's
	advice     string
	retryAfter time.Duration
}

func (f *failure) Error() string {
	text := fmt.Sprintf("%s answered %d: %.500s", f.address, f.status, f.message)
	switch f.status {
	case 0:
		text = fmt.Sprintf("%s: %.500s", f.address, f.message)
	case http.StatusOK:
		text = fmt.Sprintf("%s answered with no whole %s: %.300s", f.address, f.wanted, cmp.Or(f.message, f.garbled, "the body is empty"))
	}
	if f.advice != "" {
		text += "; " + f.advice
	}
	return text
}

func (f *failure) Unwrap() error { return f.cause }

// Is sorts failures into the two kinds that an episode tells apart from an outage.
func (f *failure) Is(target error) bool {
	return target == policy.ErrOverflow && f.overflow() || target == policy.ErrRefused && !f.overflow() && !f.passing()
}

// errorBody is what servers say, under "error" or at the top. A code may be a string, a number or null.
type errorBody struct {
	Message           string
	Code, Type, Param any
}

// oneLine returns as much of a server's text as is worth looking through.
func oneLine(text string) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%.16000s", text)), " ")
}

func (f *failure) read(response *http.Response, body string) {
	var top struct {
		errorBody
		Error json.RawMessage
	}
	_ = json.Unmarshal([]byte(body), &top) // what is not JSON is shown as it is
	if json.Unmarshal(top.Error, &top.errorBody) != nil {
		_ = json.Unmarshal(top.Error, &top.Message)
	}
	f.status, f.message, f.labels = response.StatusCode, oneLine(top.Message), fmt.Sprintln(top.Code, top.Type, top.Param)
	if f.status == http.StatusOK {
		f.garbled = oneLine(body)
	} else {
		f.message = cmp.Or(f.message, oneLine(body), http.StatusText(f.status))
	}

	after := response.Header.Get("Retry-After")
	if wait, err := time.ParseDuration(response.Header.Get("Retry-After-Ms") + "ms"); err == nil {
		f.retryAfter = wait
	} else if wait, err := time.ParseDuration(after + "s"); err == nil {
		f.retryAfter = wait
	} else if at, err := http.ParseTime(after); err == nil {
		f.retryAfter = time.Until(at)
	}
}

func (f *failure) mentions(phrases ...string) bool {
	text := strings.ToLower(f.labels + f.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// names reports whether the server's words have this one whole.
func (f *failure) names(word string) bool {
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`).MatchString(f.labels + f.message)
}

// overflow knows the signs of OpenAI, llama.cpp, vLLM, SGLang, Ollama and Anthropic.
func (f *failure) overflow() bool {
	return f.status != 0 && f.status != http.StatusTooManyRequests && f.mentions("context_length_exceeded", "exceed_context_size",
		"exceeds the available context size", "maximum context length", "maximum model length", "longer than the model's context length",
		"maximum allowed length", "longer than the context length", "exceeds the context", "prompt is too long", "is too large to process")
}

// badCall knows how llama.cpp and Ollama say, with status 500, that the model wrote a tool call that they cannot parse.
func (f *failure) badCall() bool {
	return f.mentions("failed to parse input at pos", "failed to parse tool call", "error parsing tool call")
}

// passing reports whether the same request might succeed later.
func (f *failure) passing() bool {
	transient := []int{0, http.StatusOK, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
	return (f.status >= 500 && f.status != http.StatusNotImplemented || slices.Contains(transient, f.status)) && !f.overflow() && !f.badCall() &&
		!f.mentions("insufficient_quota", "--jinja", "mmproj")
}
