package agent

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"skillslate/results/record"
)

// The protocol's limits, in characters.
const (
	maxOutputChars  = 16_000
	maxHistoryChars = 100_000
	oldResultChars  = 1500
	recentMessages  = 6
)

func firstChars(text string, n int) string {
	for at := range text {
		if n--; n < 0 {
			return text[:at]
		}
	}
	return text
}

func lastChars(text string, n int) string {
	return text[len(firstChars(text, utf8.RuneCountInString(text)-n)):]
}

// truncate keeps both ends of a text that is over the limit. omitted counts characters already gone from its middle.
func truncate(text string, omitted, limit int) (kept string, cut bool) {
	length := utf8.RuneCountInString(text) + omitted
	if length <= limit {
		return text, false
	}
	end := limit/2 - 50
	return fmt.Sprintf("%s\n\n... [%d chars truncated] ...\n\n%s", firstChars(text, end), length-limit, lastChars(text, end)), true
}

// A clip takes any amount of output in bounded memory, keeping enough of both ends to truncate it.
type clip struct {
	kept    []byte
	omitted int // characters
}

// clipEnd is enough bytes for one end of a truncated output, and with the other, for all of one that is not.
const clipEnd = maxOutputChars * utf8.UTFMax

func (c *clip) Write(p []byte) (int, error) {
	c.kept = append(c.kept, p...)
	if len(c.kept) > 4*clipEnd {
		from, to := c.charStart(clipEnd), c.charStart(len(c.kept)-clipEnd)
		c.omitted += utf8.RuneCount(c.kept[from:to])
		c.kept = slices.Delete(c.kept, from, to)
	}
	return len(p), nil
}

func (c *clip) charStart(at int) int {
	for back := range utf8.UTFMax {
		if utf8.RuneStart(c.kept[at-back]) {
			return at - back
		}
	}
	return at
}

func (c *clip) text() (text string, cut bool) {
	text, cut = truncate(string(c.kept), c.omitted, maxOutputChars)
	return strings.ToValidUTF8(text, "\uFFFD"), cut
}

// visible returns the history as the model gets it: once it is long, old tool results keep only their start.
func visible(messages []record.Message) []record.Message {
	size := 0
	for _, message := range messages {
		size += len(`{"role": "", "content": ""}, `) + len(message.Role) + escapedLength(message.Content)
		for _, call := range message.Calls {
			if !call.InText() {
				size += len(call.Name) + escapedLength(call.Arguments)
			}
		}
	}
	if size <= maxHistoryChars {
		return messages
	}
	trimmed := slices.Clone(messages)
	for i, message := range trimmed[:max(len(trimmed)-recentMessages, 0)] {
		if start := firstChars(message.Content, oldResultChars); message.Role == record.Tool && start != message.Content {
			trimmed[i].Content = start + "\n... [older result truncated]"
		}
	}
	return trimmed
}

// escapedLength is the length of text in JSON that is all ASCII.
func escapedLength(text string) (length int) {
	for _, r := range text {
		switch {
		case r == '"', r == '\\', r == '\n', r == '\t', r == '\r':
			length += 2
		case r > 0xffff:
			length += 12
		case r < ' ', r >= utf8.RuneSelf:
			length += 6
		default:
			length++
		}
	}
	return length
}
