package endpoint

import (
	"cmp"
	"context"

	"skillslate/harness/policy"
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
	reply, err := e.Answer(ctx, q)
	return reply.Message, err
}

// Answer is [Endpoint.Ask] with the tokens that the reply took.
func (e *Endpoint) Answer(ctx context.Context, q Question) (policy.Reply, error) {
	request := e.askRequest(q)
	answer, _, err := e.client.complete(ctx, request)
	if err == nil {
		_, err = e.guard.check(ctx, e.client, request, answer.Usage.PromptTokens, measure{})
	}
	if err != nil {
		return policy.Reply{}, err
	}
	return policy.Reply{Message: answer.message(), PromptTokens: answer.Usage.PromptTokens, CompletionTokens: answer.Usage.CompletionTokens}, nil
}

// AskSettings is [Endpoint.Settings] for questions like this one.
func (e *Endpoint) AskSettings(q Question) map[string]string {
	sampling, settings := e.askRequest(q), e.Settings()
	delete(sampling, "messages")
	delete(sampling, "response_format")
	delete(settings, "tools")
	settings["sampling"] = e.client.redact(record.JSON(sampling))
	return settings
}
