package endpoint

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

// optionalFields are those of ours that a server may refuse. A run goes on without them, and records that.
var optionalFields = []string{"chat_template_kwargs", "presence_penalty", "seed", "response_format", "max_tokens", "temperature"}

// Probe fits requests to the server, and makes sure that it takes the run's longest opening whole.
// An error that the user can mend is a [policy.ErrRefused], and says how.
func (e *Endpoint) Probe(ctx context.Context, setup policy.Setup, opening []record.Message) error {
	greeting := []record.Message{{Role: record.System, Content: "This is a test."}, {Role: record.User, Content: "Reply with the one word OK."}}
	build := func() map[string]any { return e.turnRequest(setup, greeting) }
	answer, err := e.negotiate(ctx, build)
	if err == nil {
		request := build()
		if err = e.probeCounts(ctx, request, answer.Usage.PromptTokens); err == nil {
			err = e.probeSight(ctx, request, answer.Usage.PromptTokens)
		}
	}
	if err != nil {
		return e.advise(err)
	}
	request := e.turnRequest(setup, opening)
	tokens, err := countTokens(ctx, e.client, request)
	if err == nil {
		_, err = e.guard.check(ctx, e.client, request, tokens, measure{})
	}
	return e.advise(err)
}

// negotiate sends a request until the server refuses none of its optional fields.
func (e *Endpoint) negotiate(ctx context.Context, build func() map[string]any) (completion, error) {
	for {
		answer, _, err := e.client.complete(ctx, build())
		failed, _ := errors.AsType[*failure](err)
		if err == nil && e.thinksUnasked(answer) {
			e.effort = "none"
			e.options.Logf("Ollama ignores chat_template_kwargs, so %s is sent reasoning_effort none to turn thinking off", e.client.server.Model)
			continue
		}
		if failed == nil {
			e.served = answer.Model
			return answer, err
		}
		at := slices.IndexFunc(optionalFields, func(field string) bool { return e.mayDrop(field, failed) })
		if at < 0 {
			return answer, err
		}
		e.refused[optionalFields[at]] = true
		if optionalFields[at] != "max_tokens" {
			e.options.Logf("%s refuses %s, which is left out", e.client.server.Model, optionalFields[at])
		}
	}
}

// thinksUnasked reports reasoning from Ollama, which has its own switch for that, where the user has said nothing of it.
func (e *Endpoint) thinksUnasked(answer completion) bool {
	return answer.Fingerprint == "fp_ollama" && answer.message().Reasoning != "" && e.effort == "" &&
		!slices.ContainsFunc([]string{"chat_template_kwargs", "reasoning_effort", "reasoning"}, e.options.sets)
}

func (e *Endpoint) mayDrop(field string, failed *failure) bool {
	switch {
	case failed.status != http.StatusBadRequest && failed.status != http.StatusUnprocessableEntity:
		return false
	case e.refused[field], e.options.sets(field), field == "temperature" && e.options.Temperature != nil, failed.overflow():
		return false
	case field == "max_tokens" && failed.mentions("too large", "at most", "less than", "greater than", "maximum"):
		return false // it is the value that is refused
	}
	return failed.names(field) || field == "response_format" && failed.names("json_schema")
}

// probeCounts learns from two more short requests whether the server's counts follow the prompt, and whether the tools were in it.
func (e *Endpoint) probeCounts(ctx context.Context, request map[string]any, tokens int) error {
	const pad = 100
	counted, err := countTokens(ctx, e.client, padded(request, pad))
	if err == nil && counted == tokens {
		e.guard.off.Store(true)
		e.options.Logf("%s does not count tokens, so a prompt that it cut short could not be noticed", e.client.server.Address())
		return nil
	} else if err != nil || request["tools"] == nil {
		return err
	}
	plain := padded(request, 0)
	delete(plain, "tools")
	if counted, err = countTokens(ctx, e.client, plain); err == nil && counted >= tokens {
		e.toolsIgnored = true
		e.options.Logf("%s is not shown the tools field, so the tools are described in the prompt too", e.client.server.Model)
	}
	return err
}

// probeSight catches a server that takes an image and shows the model none of it.
func (e *Endpoint) probeSight(ctx context.Context, request map[string]any, tokens int) error {
	if imageIn(request) == nil || e.guard.off.Load() {
		return nil
	}
	messages := request["messages"].([]wire.Message)
	messages[len(messages)-1].Image = nil
	counted, err := countTokens(ctx, e.client, request)
	if err == nil && counted >= tokens {
		return policy.Refusef("%s ignores images: it counted no more tokens with one than without; %s", e.client.server.Address(), visionAdvice)
	}
	return err
}

// Settings returns what shapes the endpoint's replies, for a run's record.
func (e *Endpoint) Settings() map[string]string {
	sampling := e.turnRequest(policy.Setup{}, []record.Message{{}})
	for _, field := range []string{"messages", "tools", "seed", "max_tokens", "max_completion_tokens"} {
		if !e.options.sets(field) {
			delete(sampling, field)
		}
	}
	settings := map[string]string{"sampling": e.client.redact(record.JSON(sampling)), "served_as": e.served, "tools": "api"}
	if e.options.TextTools {
		settings["tools"] = "text"
	} else if e.toolsIgnored {
		settings["tools"] = "api and text"
	}
	if e.options.Fold != nil {
		settings["context"] = "image"
	}
	if len(e.refused) > 0 {
		settings["refused"] = record.JSON(slices.Sorted(maps.Keys(e.refused)))
	}
	return settings
}
