package endpointtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/png"
	"strings"
)

type part struct {
	Type     string
	Text     string
	ImageURL struct{ URL string } `json:"image_url"`
}

// readMessages holds a list of parts to OpenAI's rules: text, or in a user's message, an image as a data URL.
func (r *Request) readMessages(body []byte) error {
	var sent struct {
		Messages []struct {
			Message
			Content json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &sent); err != nil {
		return err
	}
	for _, m := range sent.Messages {
		var parts []part
		if json.Unmarshal(m.Content, &m.Message.Content) != nil {
			if err := json.Unmarshal(m.Content, &parts); err != nil {
				return err
			}
		}
		for _, p := range parts {
			if err := r.readPart(&m.Message, p); err != nil {
				return err
			}
		}
		r.Messages = append(r.Messages, m.Message)
	}
	return nil
}

func (r *Request) readPart(m *Message, p part) error {
	if p.Type == "text" {
		m.Content += p.Text
		return nil
	}
	data, isPNG := strings.CutPrefix(p.ImageURL.URL, "data:image/png;base64,")
	if p.Type != "image_url" || m.Role != "user" || !isPNG {
		return fmt.Errorf("a message of the %s cannot have this part of type %q", m.Role, p.Type)
	}
	decoded, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	r.Images = append(r.Images, decoded)
	return err
}
