package endpoint

import (
	"cmp"
	"encoding/json"
	"strings"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

type wireMessage struct {
	Role       record.Role `json:"role"`
	Content    string      `json:"content"`
	ToolCalls  []wireCall  `json:"tool_calls,omitempty"`
	ToolCallID string      `json:"tool_call_id,omitempty"`
}

type wireCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"` // should be a string of JSON, but some servers send the object
	} `json:"function"`
}

type completion struct {
	Model   string
	Choices []struct {
		Message struct {
			Content          text
			Reasoning        text
			ReasoningContent text       `json:"reasoning_content"`
			ToolCalls        []wireCall `json:"tool_calls"`
		}
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
	}
}

// text is a string, null, or a list of parts.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, part := range parts {
		*t += text(part.Text)
	}
	return nil
}

// whole is false for a reply that the server itself gave up on.
func (c completion) whole() bool {
	return len(c.Choices) > 0 && c.Choices[0].FinishReason != "abort" && c.Choices[0].FinishReason != "error"
}

func (c completion) message() record.Message {
	said := c.Choices[0].Message
	message := record.Message{Content: string(said.Content), Reasoning: string(cmp.Or(said.ReasoningContent, said.Reasoning))}
	message.CutOff = c.Choices[0].FinishReason == "length"
	// Without a reasoning parser the thoughts are in the text, where a call that was only mulled over would be run.
	if thoughts, ok := strings.CutPrefix(strings.TrimSpace(message.Content), "<think>"); ok {
		thoughts, answer, _ := strings.Cut(thoughts, "</think>")
		message.Reasoning, message.Content = strings.TrimSpace(thoughts), strings.TrimSpace(answer)
	}
	for _, call := range said.ToolCalls {
		message.Calls = append(message.Calls, record.Call{ID: call.ID, Name: call.Function.Name, Arguments: record.ArgumentText(call.Function.Arguments)})
	}
	return message
}

// toWire answers each call in the form that the model made it: as a tool message for one in the API's
// field, and in a user message for one written as text.
func toWire(messages []record.Message) []wireMessage {
	var wire []wireMessage
	inText := false
	for _, message := range messages {
		next := wireMessage{Role: message.Role, Content: message.Content, ToolCallID: message.CallID}
		for _, call := range message.Calls {
			if inText = call.InText(); !inText {
				next.ToolCalls = append(next.ToolCalls, callToWire(call))
			}
		}
		if message.Role == record.Tool && inText {
			next = wireMessage{Role: record.User, Content: "<tool_response>\n" + message.Content + "\n</tool_response>"}
		}
		if last := len(wire) - 1; next.Role == record.User && last >= 0 && wire[last].Role == record.User {
			wire[last].Content += "\n" + next.Content // some templates insist that roles alternate
		} else {
			wire = append(wire, next)
		}
	}
	return wire
}

func callToWire(call record.Call) wireCall {
	// Ollama refuses a history whose arguments do not parse. The tool's result has told the model of the fault.
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &object) != nil || object == nil {
		call.Arguments = "{}"
	}
	wire := wireCall{ID: call.ID, Type: "function"}
	wire.Function.Name, wire.Function.Arguments = cmp.Or(call.Name, "unnamed"), json.RawMessage(record.JSON(call.Arguments))
	return wire
}

type wireTool struct {
	Type     string      `json:"type"`
	Function policy.Tool `json:"function"`
}

func toolsToWire(tools []policy.Tool) []wireTool {
	wire := make([]wireTool, len(tools))
	for i, tool := range tools {
		wire[i] = wireTool{"function", tool}
	}
	return wire
}

// describeTools is for a model that does not get the API's tools field.
func describeTools(tools []policy.Tool) string {
	lines := []string{"You have these tools:", "<tools>"}
	for _, tool := range tools {
		lines = append(lines, record.JSON(tool))
	}
	return strings.Join(append(lines, "</tools>", "To call one, write:",
		`<tool_call>{"name": "TOOL", "arguments": {"PARAMETER": "VALUE"}}</tool_call>`, "", ""), "\n")
}
