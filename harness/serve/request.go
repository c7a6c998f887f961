package serve

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"

	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/kernels"
	"skillslate/results/record"
)

const (
	maxChoices     = 16
	maxStops       = 16
	maxStopBytes   = 1024
	maxTemperature = 100
	minTemperature = 1e-5 // logits that are divided by much less overflow
)

// inert fields have no bearing on a reply.
var inert = []string{
	"model", "user", "metadata", "store", "service_tier", "safety_identifier", "prediction",
	"prompt_cache_key", "prompt_cache_options", "prompt_cache_retention",
}

// neutral has the one value that is taken of each field that is not supported: the one that changes nothing.
var neutral = map[string]any{
	"presence_penalty": 0.0, "frequency_penalty": 0.0, "repetition_penalty": 1.0, "min_p": 0.0,
	"logprobs": false, "top_logprobs": 0.0, "logit_bias": map[string]any{},
	"response_format": map[string]any{"type": "text"}, "modalities": []any{"text"},
}

// A request has been checked.
type request struct {
	messages             []record.Message
	tools                []policy.Tool // that the model may call
	parallelCalls        bool
	draw                 kernels.Draw
	variables            json.RawMessage
	seed                 int64
	maxTokens, choices   int
	stops                []string
	stream, includeUsage bool
}

// fields are those of a body that have not been read yet. They keep the first fault that is found.
type fields struct {
	unread map[string]json.RawMessage
	fault  *failure
}

func parseRequest(body []byte) (*request, *failure) {
	var f fields
	if err := json.Unmarshal(body, &f.unread); err != nil {
		return nil, failf(http.StatusBadRequest, "invalid_json", "the body is not a JSON object: %v", err)
	}
	maps.DeleteFunc(f.unread, func(name string, value json.RawMessage) bool {
		return string(value) == "null" || slices.Contains(inert, name)
	})
	r := &request{parallelCalls: true, seed: rand.Int64()}
	f.refuseDetails()
	r.messages, r.tools = f.conversation()
	r.draw, r.stops, r.choices = f.draw(), f.stops(), number(&f, "n", 1, 1, maxChoices)
	r.maxTokens = min(number(&f, "max_tokens", math.MaxInt32, 1, math.MaxInt32), number(&f, "max_completion_tokens", math.MaxInt32, 1, math.MaxInt32))
	r.variables = f.unread["chat_template_kwargs"]
	f.read("chat_template_kwargs", "an object", new(map[string]json.RawMessage))
	f.read("seed", "a whole number of 64 bits", &r.seed)
	f.read("parallel_tool_calls", "true or false", &r.parallelCalls)
	f.read("stream", "true or false", &r.stream)
	var options struct {
		IncludeUsage bool `json:"include_usage"`
	}
	f.read("stream_options", "an object whose include_usage is true or false", &options)
	r.includeUsage = options.IncludeUsage
	f.refuseUnread()
	return r, f.fault
}

func (f *fields) refuse(fault *failure) { f.fault = cmp.Or(f.fault, fault) }

// read leaves into as it is if the field is absent.
func (f *fields) read(name, shape string, into any) {
	if value, given := f.unread[name]; given && json.Unmarshal(value, into) != nil {
		f.refuse(invalidf(name, "it must be %s", shape))
	}
	delete(f.unread, name)
}

func number[T int | float64](f *fields, name string, value, least, most T) T {
	shape := fmt.Sprintf("a number from %v to %v", least, most)
	if _, whole := any(value).(int); whole {
		shape += ", and whole"
	}
	if f.read(name, shape, &value); value < least || value > most {
		f.refuse(invalidf(name, "it must be %s", shape))
	}
	return value
}

func (f *fields) conversation() ([]record.Message, []policy.Tool) {
	var c wire.Conversation
	f.read("messages", "a list of messages, whose content is a string or a list of parts", &c.Messages)
	if _, _, err := c.Record(); err != nil {
		f.refuse(invalidf("messages", "%v", err))
	}
	f.read("tools", "a list of tools", &c.Tools)
	messages, tools, err := c.Record()
	if err != nil {
		f.refuse(invalidf("tools", "%v", err))
		return nil, nil
	}
	var choice any = "auto"
	if f.read("tool_choice", "auto or none", &choice); choice == "none" {
		return messages, nil
	} else if choice != "auto" {
		f.refuse(unsupported("tool_choice", "a call cannot be forced; use auto or none"))
	}
	return messages, tools
}

// refuseDetails looks for what a [wire.Conversation] would drop.
func (f *fields) refuseDetails() {
	var messages []struct {
		Role         record.Role
		Name         string
		Audio        any
		FunctionCall any `json:"function_call"`
	}
	var tools []struct{ Function struct{ Strict bool } }
	// A wrong shape is reported when the conversation is read.
	_, _ = json.Unmarshal(f.unread["messages"], &messages), json.Unmarshal(f.unread["tools"], &tools)
	for i, m := range messages {
		switch {
		case m.Name != "" && m.Role != record.Tool:
			f.refuse(unsupported(fmt.Sprintf("messages[%d].name", i), "put it in the content"))
		case m.Audio != nil:
			f.refuse(unsupported(fmt.Sprintf("messages[%d].audio", i), "send text"))
		case m.FunctionCall != nil:
			f.refuse(unsupported(fmt.Sprintf("messages[%d].function_call", i), "use tool_calls"))
		}
	}
	for i, tool := range tools {
		if tool.Function.Strict {
			f.refuse(unsupported(fmt.Sprintf("tools[%d].function.strict", i), "arguments are not held to their schema; leave it out"))
		}
	}
}

func (f *fields) draw() kernels.Draw {
	draw := kernels.Draw{
		Temperature: float32(number(f, "temperature", 1.0, 0, maxTemperature)),
		TopP:        float32(number(f, "top_p", 1.0, 0, 1)),
		TopK:        max(number(f, "top_k", 0, -1, math.MaxInt32), 0),
	}
	switch {
	case draw.Temperature < minTemperature || draw.TopP == 0:
		return kernels.Draw{}
	case draw.TopP == 1:
		draw.TopP = 0 // keeps all, without ranking them
	}
	return draw
}

func (f *fields) stops() (stops []string) {
	shape := fmt.Sprintf("a string or a list of up to %d, each of 1 to %d bytes", maxStops, maxStopBytes)
	if value := f.unread["stop"]; len(value) > 0 && value[0] == '"' {
		f.unread["stop"] = json.RawMessage("[" + string(value) + "]")
	}
	f.read("stop", shape, &stops)
	if len(stops) > maxStops || slices.ContainsFunc(stops, func(stop string) bool { return stop == "" || len(stop) > maxStopBytes }) {
		f.refuse(invalidf("stop", "it must be %s", shape))
	}
	return stops
}

func (f *fields) refuseUnread() {
	for _, name := range slices.Sorted(maps.Keys(f.unread)) {
		var value any
		if want, known := neutral[name]; !known {
			f.refuse(unsupported(name, "leave it out"))
		} else if json.Unmarshal(f.unread[name], &value) != nil || !reflect.DeepEqual(value, want) {
			f.refuse(unsupported(name, "leave it out, or send "+record.JSON(want)))
		}
	}
}
