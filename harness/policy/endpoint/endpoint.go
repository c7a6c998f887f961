package endpoint

import (
	"context"
	"errors"
	"maps"
	"math"
	"strconv"
	"time"

	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/tasks"
)

// Options shape requests.
type Options struct {
	Temperature *float64       // in place of the protocol's
	ExtraBody   map[string]any // laid over each request; a null takes a field out
	TextTools   bool           // describe the tools in the prompt, and send no tools field
	Logf        func(format string, args ...any)
	// Fold, if set, turns a conversation into a system message, and a user's with an image.
	Fold func(task *tasks.Task, messages []record.Message) []record.Message
}

// The protocol's sampling.
const (
	DefaultTemperature = 0.6
	presencePenalty    = 1.5
)

// An Endpoint is a [policy.Policy] or a [policy.Router]. Probe it before use: that fits its requests to the server.
type Endpoint struct {
	client  *client
	options Options
	guard   guard

	refused      map[string]bool // fields of ours that the server does not take
	toolsIgnored bool            // it takes the tools field, and shows the model none of it
	effort       string          // the reasoning_effort that turns its thinking off, if it needs one
	served       string          // its own name for the model
}

// sets reports whether the user has given a field a value, or taken it out.
func (o Options) sets(field string) bool {
	_, set := o.ExtraBody[field]
	return set
}

// ForRouter returns the options of the same model as a router, which samples in its own way.
func (o Options) ForRouter() Options {
	extra := maps.Clone(o.ExtraBody)
	for _, field := range []string{"temperature", "max_tokens", "max_completion_tokens"} {
		delete(extra, field)
	}
	return Options{ExtraBody: extra, Logf: o.Logf}
}

// New returns an endpoint, without calling it.
func New(server Server, options Options) *Endpoint {
	return &Endpoint{client: newClient(server, options), options: options, refused: map[string]bool{}}
}

// Charge counts all its requests against a budget, probes and checks too. It comes before any of them.
func (e *Endpoint) Charge(budget *policy.Budget) { e.client.budget = budget }

// request lays our fields, less those that the server refuses, and then the user's over one another.
func (e *Endpoint) request(fields map[string]any) map[string]any {
	request := map[string]any{"model": e.client.server.Model, "chat_template_kwargs": map[string]any{"enable_thinking": false}}
	if maps.Copy(request, fields); e.effort != "" {
		request["reasoning_effort"] = e.effort
	}
	if e.refused["max_tokens"] {
		request["max_completion_tokens"] = request["max_tokens"]
	}
	maps.DeleteFunc(request, func(field string, _ any) bool { return e.refused[field] })
	maps.Copy(request, e.options.ExtraBody)
	maps.DeleteFunc(request, func(_ string, value any) bool { return value == nil })
	return request
}

func (e *Endpoint) turnRequest(setup policy.Setup, messages []record.Message) map[string]any {
	shown := messages
	if e.options.Fold != nil {
		shown = e.options.Fold(setup.Task, messages)
	}
	history := wire.AsMade(shown)
	fields := map[string]any{
		"messages": history, "max_tokens": setup.MaxTokens, "temperature": DefaultTemperature, "presence_penalty": presencePenalty,
		"seed": (setup.Seed + uint64(len(messages))) % math.MaxInt32,
	}
	if e.options.Temperature != nil {
		fields["temperature"] = *e.options.Temperature
	}
	if len(setup.Tools) == 0 { // the prompt describes its own
		return e.request(fields)
	}
	if !e.options.TextTools {
		fields["tools"] = wire.Tools(setup.Tools)
	}
	if e.options.TextTools || e.toolsIgnored {
		history[0].Content = wire.DescribeTools(setup.Tools) + history[0].Content
	}
	return e.request(fields)
}

// imageIn returns the image that a request sends, if any, without its pixels.
func imageIn(request map[string]any) *record.Image {
	messages := request["messages"].([]wire.Message)
	if sent := messages[len(messages)-1].Image; sent != nil {
		kept := *sent
		kept.PNG = nil
		return &kept
	}
	return nil
}

// Start implements [policy.Policy].
func (e *Endpoint) Start(_ context.Context, setup policy.Setup) (policy.Chat, error) {
	return &chat{Endpoint: e, setup: setup}, nil
}

type chat struct {
	*Endpoint
	setup policy.Setup
	last  measure
}

// minReplyTokens is the least room that is worth asking for.
const minReplyTokens = 256

func (c *chat) Reply(ctx context.Context, messages []record.Message) (reply policy.Reply, err error) {
	for {
		request := c.turnRequest(c.setup, messages)
		answer, spent, err := c.client.complete(ctx, request)
		reply.Retries, reply.Lost = reply.Retries+spent.retries, reply.Lost+spent.lost
		// Where the room kept for the reply counts against the context, and the server says so, the conversation itself may fit.
		failed, _ := errors.AsType[*failure](err)
		if failed != nil && failed.overflow() && c.setup.MaxTokens > minReplyTokens && failed.blamesReply(c.setup.MaxTokens) {
			c.setup.MaxTokens = max(c.setup.MaxTokens/4, minReplyTokens)
			continue
		}
		if failed != nil && failed.badCall() {
			reply.Message.Calls = []record.Call{{Arguments: failed.message}} // the model's mistake, and no outage
			reply.Message.Image = imageIn(request)
			return reply, nil
		}
		if err != nil {
			return reply, err
		}
		reply.Message, reply.PromptTokens, reply.CompletionTokens = answer.message(), answer.Usage.PromptTokens, answer.Usage.CompletionTokens
		reply.Message.Image = imageIn(request)
		checked := time.Now()
		c.last, err = c.guard.check(ctx, c.client, request, reply.PromptTokens, c.last)
		reply.Lost += time.Since(checked)
		return reply, err
	}
}

func (f *failure) blamesReply(maxTokens int) bool {
	return f.names(strconv.Itoa(maxTokens)) && f.mentions("completion", "max_tokens", "output tokens")
}
