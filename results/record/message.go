package record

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
	Calls     []Call `json:"calls,omitempty"`   // an assistant's, as far as they were accepted
	CallID    string `json:"call_id,omitempty"` // the call that a tool result answers
}

// A Call is a tool call.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`     // as the model wrote them, so not always JSON
	Span      Extent `json:"span,omitzero"` // its place in Content, if it was written as text
}
