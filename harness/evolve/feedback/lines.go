package feedback

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"skillslate/results/jsonl"
	"skillslate/results/record"
)

// A name is an id, which logs write as a string or as a number.
type name string

func (n *name) UnmarshalJSON(data []byte) error {
	if strings.IndexByte("{[tf", data[0]) >= 0 {
		return fmt.Errorf("an id is a string or a number, not %.40s", data)
	}
	*n = name(record.ArgumentText(data))
	return nil
}

// A line is a record as it is written. Fields of a log's own are passed over.
type line struct {
	ID, Conversation, Group name
	Context, Tools, Next    string
	History                 []struct {
		Role    string
		Content *string
	}
	Request, Answer *string
	Label           string
	Confidence      float64
	Proactive       bool
	LabelledBy      string `json:"labelled_by"`
}

func readLines(r io.Reader, unlabelled bool) (records []*Record, err error) {
	lineOf, groupOf := map[string]int{}, map[string]string{}
	for l, err := range jsonl.Lines(r) {
		var r *Record
		if err == nil {
			r, err = parseLine(l.Text)
		}
		switch {
		case err != nil:
		case r.Label == "" && !unlabelled:
			err = errors.New("it has no label; to have a model label the log from each user's next message, name one with --labeller")
		case lineOf[r.ID] > 0:
			err = fmt.Errorf("the id %q is on line %d too", r.ID, lineOf[r.ID])
		case cmp.Or(groupOf[r.Conversation], r.Group) != r.Group:
			err = fmt.Errorf("its group is %q, and earlier in conversation %q it is %q", r.Group, r.Conversation, groupOf[r.Conversation])
		}
		if err != nil {
			return nil, atLine(l.Number, err)
		}
		records, lineOf[r.ID], groupOf[r.Conversation] = append(records, r), l.Number, r.Group
	}
	return records, nil
}

func parseLine(text []byte) (*Record, error) {
	if !utf8.Valid(text) {
		return nil, errNotUTF8
	}
	l := line{Confidence: 1}
	if err := json.Unmarshal(text, &l); err != nil {
		return nil, plainly(err)
	}
	label := parseLabel(l.Label)
	switch missing := slices.Index([]bool{l.ID == "", l.Conversation == "", l.Request == nil, l.Answer == nil}, true); {
	case missing >= 0:
		return nil, fmt.Errorf("it has no %s", [...]string{"id", "conversation", "request", "answer"}[missing])
	case label == "" && l.Label != "":
		return nil, fmt.Errorf("the label is %s, %s or %s, not %.40q", Resolved, Unresolved, Ambiguous, l.Label)
	case l.Confidence < 0 || l.Confidence > 1:
		return nil, fmt.Errorf("the confidence is from 0 to 1, not %v", l.Confidence)
	}
	r := &Record{
		ID: string(l.ID), Conversation: string(l.Conversation), Group: string(cmp.Or(l.Group, l.Conversation)),
		Turn: Turn{Context: l.Context, Tools: l.Tools, Request: *l.Request, Answer: *l.Answer},
		Next: l.Next, Label: label, Confidence: l.Confidence, Proactive: l.Proactive, LabelledBy: l.LabelledBy,
	}
	for i, m := range l.History {
		role := slices.IndexFunc(roles, func(role string) bool { return strings.EqualFold(role, strings.TrimSpace(m.Role)) })
		if role < 0 || m.Content == nil {
			return nil, fmt.Errorf("message %d of the history needs a content, and one of the roles %s", i+1, strings.Join(roles, ", "))
		}
		r.History = append(r.History, Message{roles[role], *m.Content})
	}
	return r, nil
}

const user, assistant = string(record.User), string(record.Assistant)

var roles = []string{user, assistant, string(record.System), string(record.Tool)}

// parseLabel returns "" for a word that is no label.
func parseLabel(word string) Label {
	for _, label := range [...]Label{Resolved, Unresolved, Ambiguous} {
		if strings.EqualFold(strings.TrimSpace(word), string(label)) {
			return label
		}
	}
	return ""
}

// plainly words a decoding error without Go's types.
func plainly(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.ToLower(wrong.Field), "a record"), wrong.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("bad JSON: %w", err)
	}
	return err
}
