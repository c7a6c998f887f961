package record

import (
	"encoding/json"
	"strings"
)

// A Role is who a message is from.
type Role string

// The roles of the chat API.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// A Message is one entry of a transcript.
type Message struct {
	Role      Role   `json:"role"`
	Content   string `json:"content"`
	Reasoning string `json:"reasoning,omitempty"`
	CutOff    bool   `json:"cut_off,omitempty"` // the reply reached its limit of tokens
	Calls     []Call `json:"calls,omitempty"`   // an assistant's, as far as they were accepted
	CallID    string `json:"call_id,omitempty"` // the call that a tool result answers
	Image     *Image `json:"image,omitempty"`   // sent with a user's message; on a reply, the one that its turn was shown

	Sampled *Sampled  `json:"-"`                // a local model's reply, token by token
	Credit  []Stretch `json:"credit,omitempty"` // in a training run: the same reply, as the loss weighed it
}

// Prose is the message's Content without the calls that were written in it.
func (m Message) Prose() string {
	var prose strings.Builder
	from := int64(0)
	for _, call := range m.Calls {
		// A span that does not fit has come from a transcript that was edited.
		if span := call.Span; call.InText() && span.Offset >= from && span.Length <= int64(len(m.Content))-span.Offset {
			prose.WriteString(m.Content[from:span.Offset])
			from = span.Offset + span.Length
		}
	}
	if from == 0 {
		return m.Content
	}
	return strings.TrimSpace(prose.String() + m.Content[from:])
}

// A Call is a tool call.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`     // as the model wrote them, so not always JSON
	Span      Extent `json:"span,omitzero"` // its place in Content, if it was written as text
}

// InText reports whether the call was written in its message's Content, and not sent in the API's field.
func (c Call) InText() bool { return c.Span.Length > 0 }

// ArgumentText takes a call's arguments in either form that they come in: a JSON value, or a string that holds one.
func ArgumentText(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// JSON encodes a value that cannot fail to encode, for a model to read: on one line, with <, > and & as they are.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}
