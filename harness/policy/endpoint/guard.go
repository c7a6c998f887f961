package endpoint

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

// A guard catches a server that fits a long prompt into its context by dropping part of it, and says nothing.
//
// Such a server drops the first user message first, or else cuts the prompt to a fixed length. Either way,
// words added to that message no longer add to its count of tokens, which is a test that needs no tokenizer.
// It is made for each prompt that is longer than any tested so far, or whose count looks short.
type guard struct {
	off       atomic.Bool  // the server refuses what does not fit, or gives no counts to go by
	wholeUpTo atomic.Int64 // bytes
}

// A measure is the size of a prompt.
type measure struct{ words, tokens int }

const (
	padWord  = " the" // one token in any vocabulary
	smallPad = 16
)

// check returns the prompt's measure, to be passed back as last with the conversation's next one.
func (g *guard) check(ctx context.Context, c *client, request map[string]any, tokens int, last measure) (measure, error) {
	if g.off.Load() || tokens == 0 {
		return measure{}, nil
	}
	now, size := measure{tokens: tokens}, 0
	for _, message := range request["messages"].([]wireMessage) {
		now.words += len(strings.Fields(message.Content))
		size += len(message.Content)
		for _, call := range message.ToolCalls {
			size += len(call.Function.Arguments)
		}
	}
	looksShort := now.tokens-last.tokens < now.words-last.words
	if !looksShort && int64(size) <= g.wholeUpTo.Load() {
		return now, nil
	}
	// A large pad clears longer prompts too, so that a run makes few tests. It may itself not fit.
	pads := []int{tokens / 2, smallPad}
	if int64(size) <= g.wholeUpTo.Load() || pads[0] <= smallPad {
		pads = pads[1:]
	}
	for _, pad := range pads {
		counted, err := countTokens(ctx, c, padded(request, pad))
		switch {
		case errors.Is(err, policy.ErrOverflow):
			g.off.Store(true)
			return now, nil
		case err != nil:
			return now, err
		case counted-tokens >= pad*3/4:
			if pad > smallPad {
				size += size / 4
			}
			g.wholeUpTo.Store(max(g.wholeUpTo.Load(), int64(size)))
			return now, nil
		}
	}
	return now, policy.Refusef("%s silently drops part of the prompt: it counted %d tokens for %d bytes, and no more for more words; "+
		"give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)", c.server.Address(), tokens, size)
}

// padded returns the request with that many more words in its first user message.
func padded(request map[string]any, words int) map[string]any {
	messages := slices.Clone(request["messages"].([]wireMessage))
	messages[slices.IndexFunc(messages, func(m wireMessage) bool { return m.Role == record.User })].Content += strings.Repeat(padWord, words)
	request = maps.Clone(request)
	request["messages"] = messages
	return request
}

// countTokens asks for next to no reply, to learn how many tokens the server makes of a prompt.
func countTokens(ctx context.Context, c *client, request map[string]any) (int, error) {
	const fewest = 16 // that every server takes
	request = maps.Clone(request)
	for _, field := range []string{"max_tokens", "max_completion_tokens"} {
		if request[field] != nil {
			request[field] = fewest
		}
	}
	answer, _, err := c.complete(ctx, request)
	return answer.Usage.PromptTokens, err
}
