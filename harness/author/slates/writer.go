package slates

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"skillslate/harness/policy/endpoint"
	"skillslate/results/store"
	"skillslate/sandbox"
	"skillslate/tasks/skill"
)

// A Writer is the model that writes oracles and misleading skills.
type Writer struct {
	Name        string
	Endpoint    *endpoint.Endpoint
	Temperature float64
	MaxTokens   int
	Tries       int      // for each skill
	Attempts    Attempts // shown to it when it writes an oracle
}

// skillSchema is raw, so that its fields keep their order: a server that enforces it has the model write them so.
var skillSchema = map[string]any{
	"type": "object", "required": []string{"name", "description", "body"}, "additionalProperties": false,
	"properties": json.RawMessage(`{"name": {"type": "string"}, "description": {"type": "string"}, "body": {"type": "string"}}`),
}

func (w *Writer) question(b brief) endpoint.Question {
	return endpoint.Question{
		System: b.instruction + replyFormat, User: b.material, Temperature: w.Temperature, MaxTokens: w.MaxTokens, Schema: skillSchema, SchemaName: "skill",
	}
}

func (w *Writer) probe(ctx context.Context) error {
	return w.Endpoint.ProbeAsk(ctx, w.question(brief{"This is a test.", "Reply with the one word ok in each field."}))
}

// A reply is what the writer said.
type reply struct {
	Text   string `json:"text"`
	CutOff bool   `json:"cut_off,omitempty"`
}

func (w *Writer) ask(ctx context.Context, replies *store.Memo[reply], b brief, try int) (reply, error) {
	question := w.question(b)
	return replies.Do([]any{w.Name, w.Endpoint.Settings()["sampling"], question, try}, func() (reply, error) {
		message, err := w.Endpoint.Ask(ctx, question)
		if err != nil {
			return reply{}, fmt.Errorf("the writer: %w", err)
		}
		return reply{message.Content, message.CutOff}, nil
	})
}

// skill reads the reply's JSON object.
func (r reply) skill(files sandbox.Tree) (*skill.Skill, error) {
	if r.CutOff {
		return nil, errors.New("the reply was cut off at --max-tokens")
	}
	var fields struct{ Name, Description, Body string }
	if err := endpoint.DecodeObject(r.Text, &fields); err != nil {
		return nil, err
	}
	name := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(fields.Name), "_", " ")), "-")
	description := strings.Join(strings.Fields(fields.Description), " ")
	body, err := skill.DecodeText([]byte(strings.TrimSpace(fields.Body)))
	if err != nil || name == "" || description == "" || body == "" {
		return nil, errors.New("it needs a name, a description and a body, all of them text")
	}
	if strings.HasPrefix(body, "---") {
		return nil, errors.New("its body has front matter of its own")
	}
	// What counts is how the file loads.
	s := skill.New(name, description, body+"\n", files)
	loaded, err := skill.Parse(name, []byte(s.Text))
	if err == nil && loaded.Problems != nil {
		err = errors.New(strings.Join(loaded.Problems, "; "))
	}
	return s, err
}
