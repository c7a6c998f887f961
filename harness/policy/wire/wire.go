// Package wire is a conversation in the JSON of OpenAI's chat API, which servers, chat templates and files of examples all use.
package wire

import (
	"cmp"
	"encoding/json"
	"strings"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

// A Message is one to be sent.
type Message struct {
	Role       record.Role   `json:"role"`
	Content    string        `json:"content"`
	Reasoning  string        `json:"reasoning_content,omitempty"`
	ToolCalls  []Call        `json:"tool_calls,omitempty"`
	ToolCallID string        `json:"tool_call_id,omitempty"`
	Image      *record.Image `json:"-"` // goes before Content
}

// A Call is a tool call in the API's field.
type Call struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"` // should be a string of JSON, but some write the object
	} `json:"function"`
}

// NewCall puts a call in the API's form.
func NewCall(call record.Call) Call {
	// Ollama and chat templates refuse a history whose arguments do not parse. The tool's result has told the model of the fault.
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &object) != nil || object == nil {
		call.Arguments = "{}"
	}
	sent := Call{ID: call.ID, Type: "function"}
	sent.Function.Name, sent.Function.Arguments = cmp.Or(call.Name, "unnamed"), json.RawMessage(record.JSON(call.Arguments))
	return sent
}

// AsMade answers each call in the form that the model made it: as a tool message for one in the API's
// field, and in a user message for one written as text. Reasoning is left out.
func AsMade(messages []record.Message) []Message {
	return convert(messages, func(inText bool) bool { return inText }, false)
}

// ForTemplate is a history for a chat template that knows of tools, and that decides for itself what reasoning to keep.
func ForTemplate(messages []record.Message) []Message {
	return convert(messages, func(bool) bool { return false }, true)
}

// AsText is a history for a chat template that knows only of text: see [DescribeTools].
func AsText(messages []record.Message) []Message {
	history := convert(messages, func(bool) bool { return true }, true)
	for i := range history {
		m := &history[i]
		for _, call := range m.ToolCalls {
			if m.Content != "" {
				m.Content += "\n"
			}
			m.Content += `<tool_call>{"name": ` + record.JSON(call.Function.Name) + `, "arguments": ` + record.ArgumentText(call.Function.Arguments) + "}</tool_call>"
		}
		m.ToolCalls = nil
	}
	return history
}

func convert(messages []record.Message, userAnswers func(callInText bool) bool, withReasoning bool) (history []Message) {
	inText := false
	for _, message := range messages {
		next := Message{Role: message.Role, Content: message.Content, ToolCallID: message.CallID}
		if message.Role == record.User {
			next.Image = message.Image
		}
		if withReasoning {
			next.Reasoning = message.Reasoning
		}
		for _, call := range message.Calls {
			if inText = call.InText(); !inText {
				next.ToolCalls = append(next.ToolCalls, NewCall(call))
			}
		}
		if message.Role == record.Tool && userAnswers(inText) {
			next = Message{Role: record.User, Content: "<tool_response>\n" + message.Content + "\n</tool_response>"}
		}
		if last := len(history) - 1; next.Role == record.User && last >= 0 && history[last].Role == record.User {
			history[last].Content += "\n" + next.Content // some templates insist that roles alternate
		} else {
			history = append(history, next)
		}
	}
	return history
}

// A Tool is an entry of the API's tools field.
type Tool struct {
	Type     string      `json:"type"`
	Function policy.Tool `json:"function"`
}

// Tools returns the API's tools field.
func Tools(tools []policy.Tool) []Tool {
	field := make([]Tool, len(tools))
	for i, tool := range tools {
		field[i] = Tool{"function", tool}
	}
	return field
}

// DescribeTools opens the system prompt of a model that does not get the API's tools field.
func DescribeTools(tools []policy.Tool) string {
	lines := []string{"You have these tools:", "<tools>"}
	for _, tool := range tools {
		lines = append(lines, record.JSON(tool))
	}
	return strings.Join(append(lines, "</tools>", "To call one, write:",
		`<tool_call>{"name": "TOOL", "arguments": {"PARAMETER": "VALUE"}}</tool_call>`, "", ""), "\n")
}
