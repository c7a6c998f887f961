package wire

import (
	"encoding/base64"

	"skillslate/results/record"
)

type part struct {
	Type     string            `json:"type"`
	Text     string            `json:"text,omitempty"`
	ImageURL map[string]string `json:"image_url,omitempty"`
}

// MarshalJSON sends a message with an image as a list of parts.
func (m Message) MarshalJSON() ([]byte, error) {
	type plain Message
	if m.Image == nil {
		return []byte(record.JSON(plain(m))), nil
	}
	url := "data:image/png;base64," + base64.StdEncoding.EncodeToString(m.Image.PNG)
	parts := []part{{Type: "image_url", ImageURL: map[string]string{"url": url}}, {Type: "text", Text: m.Content}}
	return []byte(record.JSON(map[string]any{"role": m.Role, "content": parts})), nil
}
