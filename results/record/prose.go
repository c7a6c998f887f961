package record

import "strings"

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
