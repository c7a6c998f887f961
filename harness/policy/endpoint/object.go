package endpoint

import (
	"encoding/json"
	"fmt"
	"strings"
)

// DecodeObject reads a reply's JSON object, which a server that enforces no schema may leave after thoughts or in a code fence.
func DecodeObject(reply string, into any) error {
	text := strings.TrimSpace(reply)
	if _, answer, thought := strings.Cut(text, "</think>"); thought && !strings.HasPrefix(text, "{") {
		text = answer
	}
	if err := json.NewDecoder(strings.NewReader(text[max(0, strings.IndexByte(text, '{')):])).Decode(into); err != nil {
		return fmt.Errorf("the reply is not one JSON object: %w", err)
	}
	return nil
}
