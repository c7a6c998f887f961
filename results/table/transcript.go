package table

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillslate/results/record"
)

// WriteTranscript prints a trial and its messages: as JSON, or else for reading.
func WriteTranscript(w io.Writer, trial record.Trial, format Format) error {
	if format == JSON {
		return Document{Value: struct {
			record.Trial
			Messages []record.Message `json:"messages"`
		}{trial, trial.Messages}}.Write(w, JSON)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s, %s: %s after %d turns (%s)\n", trial.Policy, trial.Key, trial.Status, trial.Turns, cmp.Or(trial.Stop, "not graded"))
	if trial.Detail != "" {
		fmt.Fprintf(&out, "why: %s\n", trial.Detail)
	}
	for _, offer := range trial.Slate {
		if offer.Category == record.Oracle {
			fmt.Fprintf(&out, "oracle: %s\n", offer.Skill)
		}
	}
	for _, read := range trial.Reads {
		fmt.Fprintf(&out, "read in turn %d: %s (%s)\n", read.Turn, read.Skill, read.Category)
	}
	turn := 0
	for _, message := range trial.Messages {
		heading, content := string(message.Role), message.Content
		switch message.Role {
		case record.Assistant:
			turn++
			heading += ", turn " + strconv.Itoa(turn)
		case record.Tool:
			content = unfold(content)
		}
		if message.CutOff {
			heading += ", cut off at the limit of tokens"
		}
		out.WriteString("\n── " + heading + "\n")
		if message.Reasoning != "" {
			out.WriteString(indent("(reasoning)\n" + indent(message.Reasoning)))
		}
		out.WriteString(indent(content))
		for _, call := range message.Calls {
			out.WriteString(indent("→ " + call.Name + "\n" + indent(unfold(call.Arguments))))
		}
	}
	_, err := io.WriteString(w, Printable(out.String()))
	return err
}

// indent sets text off from the headings, so that no message can pass for one.
func indent(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimRight("  "+line, " \r\n") + "\n")
	}
	return out.String()
}

// unfold shows a JSON object's strings as the text that they hold.
func unfold(text string) string {
	var object map[string]any
	if json.Unmarshal([]byte(text), &object) != nil {
		return text
	}
	var out strings.Builder
	for _, key := range slices.Sorted(maps.Keys(object)) {
		value, isText := object[key].(string)
		switch {
		case !isText:
			out.WriteString(key + ": " + record.JSON(object[key]) + "\n")
		case strings.Contains(value, "\n"):
			out.WriteString(key + ":\n" + indent(value))
		default:
			out.WriteString(key + ": " + value + "\n")
		}
	}
	return out.String()
}
