package table

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"skillslate/results/record"
)

// WriteTranscript prints a trial and its messages: as JSON, or else for reading.
// A reply that was trained on is shown as it was sampled, with its credit in marks and, if asked, in colour too.
func WriteTranscript(w io.Writer, trial record.Trial, format Format, colour bool) error {
	if format == JSON {
		return Document{Value: struct {
			record.Trial
			Messages []record.Message `json:"messages"`
		}{trial, trial.Messages}}.Write(w, JSON)
	}
	var out strings.Builder
	credit := newLegend(trial.Messages, colour)
	out.WriteString(Printable(summary(trial)) + credit.String())
	turn := 0
	for _, message := range trial.Messages {
		heading := string(message.Role)
		if message.Role == record.Assistant {
			turn++
			heading += ", turn " + strconv.Itoa(turn)
		}
		if shown := message.Image; shown != nil {
			heading += fmt.Sprintf(", shown an image of %dx%d at compression %.3g (%d tokens)", shown.Width, shown.Height, shown.Compression, shown.Tokens)
		}
		if message.CutOff {
			heading += ", cut off at the limit of tokens"
		}
		out.WriteString(Printable("\n── " + heading + "\n"))
		if len(message.Credit) > 0 {
			out.WriteString(indent(credit.reply(message.Credit)))
		} else {
			out.WriteString(Printable(body(message)))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func summary(trial record.Trial) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s, %s: %s after %d turns (%s)\n", trial.Policy, trial.Key, trial.Status, trial.Turns, cmp.Or(trial.Stop, "not graded"))
	if r := trial.Rollout; r != nil {
		fmt.Fprintf(&out, "step %d, group %d: %s\n", r.Step, r.Group, partInTraining(trial))
	}
	if r := trial.Rendered; r != nil {
		fmt.Fprintf(&out, "rewards by turn, with the compression term: %.7g\n", r.Rewards)
	}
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
	return out.String()
}

func partInTraining(trial record.Trial) string {
	switch {
	case trial.Rollout.Trained:
		return fmt.Sprintf("task advantage %+.4g", trial.Rollout.Advantage)
	case trial.Status == record.Error:
		return "not trained on, since an error is no score"
	case trial.Rollout.Generated == 0:
		return "not trained on, since it generated no tokens"
	}
	return "not trained on, since no token of its group had an advantage"
}

func body(message record.Message) string {
	var out strings.Builder
	if message.Reasoning != "" {
		out.WriteString(indent("(reasoning)\n" + indent(message.Reasoning)))
	}
	if message.Role == record.Tool {
		message.Content = Unfold(message.Content)
	}
	out.WriteString(indent(message.Content))
	for _, call := range message.Calls {
		out.WriteString(indent("→ " + call.Name + "\n" + indent(Unfold(call.Arguments))))
	}
	return out.String()
}

// indent sets text off from the headings, so that no message can pass for one.
func indent(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \r\n"); line != "" {
			out.WriteString("  ")
			out.WriteString(line)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Unfold shows a JSON object's strings as the text that they hold, and its other values as they were written.
func Unfold(text string) string {
	var object map[string]jsontext.Value
	if json.Unmarshal([]byte(text), &object) != nil || object == nil {
		return text
	}
	var out strings.Builder
	for _, key := range slices.Sorted(maps.Keys(object)) {
		value := []byte(object[key])
		if unquoted, err := jsontext.AppendUnquote(nil, value); err == nil {
			value = unquoted
		}
		if bytes.ContainsRune(value, '\n') {
			out.WriteString(key + ":\n" + indent(string(value)))
		} else {
			out.WriteString(key + ": " + string(value) + "\n")
		}
	}
	return out.String()
}
