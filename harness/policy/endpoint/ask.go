package endpoint

import (
	"cmp"
	"context"

	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

// A Question is one request to a model that has no tools.
type Question struct {
	System, User string
	Temperature  float64
	MaxTokens    int
	Schema       map[string]any // of a reply in JSON, if one is wanted; a server may refuse or ignore it
	SchemaName   string
}

func (e *Endpoint) askRequest(q Question) map[string]any {
	messages := []wire.Message{{Role: record.System, Content: q.System}, {Role: record.User, Content: q.User}}
	if q.System == "" {
		messages = messages[1:]
	}
	fields := map[string]any{"messages": messages, "temperature": q.Temperature, "max_tokens": q.MaxTokens}
	if q.Schema != nil {
		fields["response_format"] = map[string]any{
			"type": "json_schema", "json_schema": map[string]any{"name": cmp.Or(q.SchemaName, "answer"), "strict": true, "schema": q.Schema},
		}
	}
	return e.request(fields)
}

// ProbeAsk is Probe for questions like this one.
func (e *Endpoint) ProbeAsk(ctx context.Context, q Question) error {
	build := func() map[string]any { return e.askRequest(q) }
	answer, err := e.negotiate(ctx, build)
	if err == nil {
		err = e.probeCounts(ctx, build(), answer.Usage.PromptTokens)
	}
	return e.advise(err)
}

// Ask returns the model's reply to the whole of a question.
func (e *Endpoint) Ask(ctx context.Context, q Question) (record.Message, error) {
	request := e.askRequest(q)
	answer, _, err := e.client.complete(ctx, request)
	if err == nil {
		_, err = e.guard.check(ctx, e.client, request, answer.Usage.PromptTokens, measure{})
	}
	if err != nil {
		return record.Message{}, err
	}
	return answer.message(), nil
}
