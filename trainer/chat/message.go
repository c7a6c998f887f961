package chat

import (
	"errors"
	"fmt"

	"skillslate/trainer/chat/jinja"
)

// decode reads JSON of one shape. No data and null give the zero value.
func decode[T any](data []byte, shape string) (zero T, err error) {
	if len(data) == 0 {
		return zero, nil
	}
	v, err := jinja.FromJSON(data)
	if err != nil || v == nil {
		return zero, err
	}
	if shaped, ok := v.(T); ok {
		return shaped, nil
	}
	return zero, fmt.Errorf("the JSON is not %s", shape)
}

func readMessages(data []byte) ([]any, error) {
	messages, err := decode[[]any](data, "an array")
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 {
		return nil, errors.New("there are none")
	}
	for i, item := range messages {
		message, ok := item.(*jinja.Dict)
		if !ok {
			return nil, fmt.Errorf("number %d is not an object", i+1)
		}
		calls, _ := message.Get("tool_calls").([]any)
		for _, call := range calls {
			parseArguments(call)
		}
		messages[i] = normalise(message)
	}
	return messages, nil
}

// normalise does what transformers does to a message: null fields go, and reasoning gets the names templates look for.
func normalise(message *jinja.Dict) *jinja.Dict {
	var reasoning any
	for _, name := range []string{"reasoning_content", "thinking", "reasoning"} {
		if reasoning == nil {
			reasoning = message.Get(name)
		}
	}
	result := &jinja.Dict{}
	set := func(name string, v any) {
		if v != nil {
			result.Set(name, v)
		}
	}
	set("thinking", reasoning)
	for _, name := range message.Keys() {
		set(name, message.Get(name))
	}
	set("reasoning_content", reasoning)
	return result
}

// parseArguments makes a call's arguments an object if they are a string that holds one. A model's malformed
// arguments stay as it wrote them.
func parseArguments(call any) {
	outer, ok := call.(*jinja.Dict)
	if !ok {
		return
	}
	function, ok := outer.Get("function").(*jinja.Dict)
	if !ok {
		return
	}
	text, _ := function.Get("arguments").(string)
	if arguments, err := decode[*jinja.Dict]([]byte(text), "an object"); err == nil && arguments != nil {
		function.Set("arguments", arguments)
	}
}
