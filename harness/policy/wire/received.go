package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

// Received is a message in any of the forms that others write.
type Received struct {
	Role             record.Role
	Content          Text
	Refusal          Text // what OpenAI gives in place of content
	Reasoning        Text
	ReasoningContent Text   `json:"reasoning_content"`
	ToolCalls        []Call `json:"tool_calls"`
	ToolCallID       string `json:"tool_call_id"`
}

// Text is a string, null, or a list of parts.
type Text struct {
	string
	foreign string // the type of a part that is not text
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, &t.string)
	}
	var joined strings.Builder
	for _, part := range parts {
		if joined.WriteString(part.Text); part.Text == "" && part.Type != "text" {
			t.foreign = part.Type
		}
	}
	t.string = joined.String()
	return nil
}

// Record returns the message as a transcript has it.
func (r Received) Record() record.Message {
	message := record.Message{
		Role: r.Role, Content: cmp.Or(r.Content.string, r.Refusal.string), Reasoning: cmp.Or(r.ReasoningContent.string, r.Reasoning.string), CallID: r.ToolCallID,
	}
	// Without a reasoning parser the thoughts are in the text, where a call that was only mulled over would be run.
	if thoughts, at := Thoughts(message.Content, false); at > 0 && cmp.Or(r.Role, record.Assistant) == record.Assistant {
		message.Reasoning, message.Content = thoughts, strings.TrimSpace(message.Content[at:])
	}
	for _, call := range r.ToolCalls {
		message.Calls = append(message.Calls, record.Call{ID: call.ID, Name: call.Function.Name, Arguments: record.ArgumentText(call.Function.Arguments)})
	}
	return message
}

// The tags around a reply's reasoning.
const (
	ThinkOpen  = "<think>"
	ThinkClose = "</think>"
)

// Thoughts returns the reasoning that a reply starts with, and where its answer starts. opened says that the prompt had the opening tag.
func Thoughts(reply string, opened bool) (thoughts string, answerAt int) {
	rest, tagged := strings.CutPrefix(strings.TrimLeft(reply, " \t\r\n"), ThinkOpen)
	if !tagged && !opened {
		return "", 0
	}
	thoughts, answer, _ := strings.Cut(rest, ThinkClose)
	return strings.TrimSpace(thoughts), len(reply) - len(strings.TrimLeft(answer, " \t\r\n"))
}

// A Conversation is the part of a request, or of a line of examples, that makes a prompt.
type Conversation struct {
	Messages []Received
	Tools    []Tool
}

// Record checks the conversation, and returns it as a policy takes it.
func (c Conversation) Record() (messages []record.Message, tools []policy.Tool, err error) {
	if len(c.Messages) == 0 {
		return nil, nil, errors.New("messages is missing or empty")
	}
	for i, m := range c.Messages {
		if m.Role = record.Role(strings.ToLower(strings.TrimSpace(string(m.Role)))); m.Role == "developer" {
			m.Role = record.System
		}
		if !slices.Contains([]record.Role{record.System, record.User, record.Assistant, record.Tool}, m.Role) {
			return nil, nil, fmt.Errorf("message %d has the role %.40q, which is not system, user, assistant or tool", i+1, m.Role)
		} else if m.Content.foreign != "" {
			return nil, nil, fmt.Errorf("message %d has a part of type %.40q; only text is supported", i+1, m.Content.foreign)
		}
		messages = append(messages, m.Record())
	}
	for i, tool := range c.Tools {
		if tool.Function.Name == "" {
			return nil, nil, fmt.Errorf("tool %d is not a function with a name", i+1)
		}
		tools = append(tools, tool.Function)
	}
	return messages, tools, nil
}
