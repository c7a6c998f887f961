package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"

	"github.com/sourcegraph/conc/pool"

	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

const (
	callIDLength = 9                  // some templates want nine letters and digits
	seedStride   = 0x9e3779b97f4a7c15 // between choices, so that neighbouring seeds share none
)

// answer samples a request's choices at once, so that they share a batch and the prompt's cache.
func (m Model) answer(ctx context.Context, r *request, out responder) (usage, error) {
	choices := pool.NewWithResults[policy.Reply]().WithContext(ctx).WithCancelOnError().WithFirstError()
	for index := range r.choices {
		choices.Go(func(ctx context.Context) (policy.Reply, error) { return m.choose(ctx, r, index, out) })
	}
	replies, err := choices.Wait()
	var cost usage
	for _, reply := range replies {
		cost.Prompt, cost.Completion = reply.PromptTokens, cost.Completion+reply.CompletionTokens
	}
	cost.Total = cost.Prompt + cost.Completion
	return cost, err
}

func (m Model) choose(ctx context.Context, r *request, index int, out responder) (policy.Reply, error) {
	parts := newSplitter(r, func(d delta) { out.add(index, d, "") })
	reply, err := m.sample(ctx, r, index, parts)
	if err != nil {
		return reply, err
	}
	reason := "stop"
	for i, call := range parts.end() {
		reason = "tool_calls"
		out.add(index, delta{Calls: []callDelta{{i, identified(call)}}}, "")
	}
	if reply.Message.CutOff {
		reason = "length"
	}
	out.add(index, delta{}, reason)
	return reply, nil
}

// sample feeds a reply to parts, until it ends or has a stop string.
func (m Model) sample(ctx context.Context, r *request, index int, parts *splitter) (policy.Reply, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	tokens := 0
	sampler := m(Sampling{Draw: r.draw, Variables: r.variables, Stream: func(text string, thinking bool) {
		if parts.stopped {
			return // the sampler runs ahead
		}
		tokens++
		if parts.add(text, thinking); parts.stopped {
			stop()
		}
	}})
	chat, err := sampler.Start(ctx, policy.Setup{Tools: r.tools, MaxTokens: r.maxTokens, Seed: uint64(r.seed) + uint64(index)*seedStride})
	if err != nil {
		return policy.Reply{}, err
	}
	reply, err := chat.Reply(ctx, r.messages)
	if parts.stopped {
		return policy.Reply{PromptTokens: reply.PromptTokens, CompletionTokens: tokens}, nil
	}
	return reply, err
}

// identified gives a call an id. Its arguments stay as the model wrote them, so that a client can tell it of a fault.
func identified(call record.Call) wire.Call {
	call.ID = rand.Text()[:callIDLength]
	sent := wire.NewCall(call)
	sent.Function.Arguments = json.RawMessage(record.JSON(cmp.Or(call.Arguments, "{}")))
	return sent
}
