package tokenizer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A rewrite is a normaliser of text or a decoder of one token.
type rewrite func(string) string

func newNormaliser(c *component) (rewrite, error) {
	var steps []rewrite
	for _, step := range c.steps() {
		switch {
		case step.Type == "NFC":
			steps = append(steps, nfc)
		case step.Type == "Prepend":
			steps = append(steps, prepend(step.Prepend))
		case step.isLiteralReplace():
			steps = append(steps, replace(*step.Pattern.String, step.Content))
		default:
			return nil, step.unsupported("normaliser")
		}
	}
	return chain(steps), nil
}

func newDecoder(c *component) (rewrite, error) {
	if c == nil {
		return nil, errors.New("there is no decoder")
	}
	var steps []rewrite
	fused := false
	for _, step := range c.steps() {
		switch {
		case step.Type == "ByteLevel":
			steps = append(steps, fromAlphabet)
		case step.Type == "ByteFallback":
			steps = append(steps, fromByteToken)
		case step.Type == "Metaspace":
			steps = append(steps, replace(step.Replacement, " "))
		case step.isLiteralReplace():
			steps = append(steps, replace(*step.Pattern.String, step.Content))
		case step.Type == "Fuse":
			fused = true
		case step.Type == "Strip" && fused: // It trims the whole text, not a token.
		default:
			return nil, step.unsupported("decoder")
		}
	}
	return chain(steps), nil
}

func (c *component) isLiteralReplace() bool {
	return c.Type == "Replace" && c.Pattern.String != nil && *c.Pattern.String != ""
}

func (c *component) unsupported(role string) error {
	if c.Type == "Replace" {
		return fmt.Errorf("%s %q is supported only with a non-empty String pattern", role, c.Type)
	}
	return fmt.Errorf("%s %q is not supported", role, c.Type)
}

func chain(steps []rewrite) rewrite {
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}
}

func prepend(prefix string) rewrite {
	return func(text string) string {
		if text == "" {
			return ""
		}
		return prefix + text
	}
}

func replace(old, with string) rewrite {
	return func(text string) string { return strings.ReplaceAll(text, old, with) }
}

func byteToken(b byte) string { return fmt.Sprintf("<0x%02X>", b) }

func fromByteToken(token string) string {
	if len(token) == len("<0x00>") && strings.HasPrefix(token, "<0x") && strings.HasSuffix(token, ">") {
		if b, err := strconv.ParseUint(token[3:5], 16, 8); err == nil {
			return string([]byte{byte(b)})
		}
	}
	return token
}

// The byte-level alphabet gives each byte a visible character: itself if it is one, or else the next from U+0100.
var alphabet, alphabetBytes = func() (letters [256]rune, bytes map[rune]byte) {
	bytes = map[rune]byte{}
	spare := rune(256)
	for b := range rune(256) {
		letters[b] = b
		if b <= ' ' || 0x7F <= b && b <= 0xA0 || b == 0xAD {
			letters[b] = spare
			spare++
		}
		bytes[letters[b]] = byte(b)
	}
	return letters, bytes
}()

func toAlphabet(text string) string {
	letters := make([]rune, len(text))
	for i := range len(text) {
		letters[i] = alphabet[text[i]]
	}
	return string(letters)
}

func fromAlphabet(token string) string {
	text := make([]byte, 0, 32)
	for _, letter := range token {
		b, ok := alphabetBytes[letter]
		if !ok {
			return token
		}
		text = append(text, b)
	}
	return string(text)
}
