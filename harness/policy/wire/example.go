package wire

import (
	"slices"

	"skillslate/results/record"
)

// An Example is a line of a file for fine-tuning.
type Example struct {
	Messages []Message `json:"messages"`
	Tools    []Tool    `json:"tools,omitempty"`
}

// NewExample ends at the assistant's last reply and leaves out empty ones, as trainers require. It has no Messages if there is no reply.
// With tools, calls that were written as text move to the API's field, so that any chat template can write them in its own way.
// Without, the prompt has described them, and they stay as they were made.
func NewExample(messages []record.Message, tools []Tool, withReasoning bool) Example {
	var kept []record.Message
	end := 0
	for _, m := range messages {
		if tools != nil {
			m.Content, m.Calls = m.Prose(), slices.Clone(m.Calls)
			for i := range m.Calls {
				m.Calls[i].Span = record.Extent{}
			}
		}
		switch {
		case m.Role != record.Assistant:
			kept = append(kept, m)
		case m.Content != "" || m.Calls != nil:
			kept = append(kept, m)
			end = len(kept)
		}
	}
	return Example{convert(kept[:end], func(inText bool) bool { return inText }, withReasoning), tools}
}
