package endpoint

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

// A guard catches a server that fits a long prompt into its context by dropping part of it, and says nothing.
//
// Such a server drops the first user message first, or else cuts the prompt to a fixed length. Either way,
// words added to that message no longer add to its count of tokens, which is a test that needs no tokenizer.
// It is made for each prompt that may be longer than any found whole, or whose count looks short.
type guard struct {
	off       atomic.Bool  // the server refuses what does not fit, or gives no counts to go by
	wholeUpTo atomic.Int64 // tokens
	nearEnd   atomic.Bool  // a large pad has not fitted
}

// A measure is a prompt's tokens as the server counted them, and about the fewest and the most that its text could make.
type measure struct{ counted, fewest, most int }

func measureOf(messages []wire.Message, counted int) measure {
	m := measure{counted: counted}
	for _, message := range messages {
		m.fewest += len(strings.Fields(message.Content))
		if m.most += mostTokens(message.Content); message.Image != nil {
			m.most += message.Image.Tokens
		}
		for _, call := range message.ToolCalls {
			m.most += mostTokens(string(call.Function.Arguments))
		}
	}
	return m
}

// mostTokens gives a token to every third letter, and to each other byte but a space.
func mostTokens(text string) int {
	const framing = 16 // of a message or a call
	letters := 0
	for i := range len(text) {
		if lower := text[i] | 0x20; 'a' <= lower && lower <= 'z' {
			letters++
		}
	}
	return framing + letters/3 + len(text) - letters - strings.Count(text, " ")
}

const (
	padWord  = " the" // one token in any vocabulary
	smallPad = 16
)

// check returns the prompt's measure, to be passed back as last with the conversation's next one.
func (g *guard) check(ctx context.Context, c *client, request map[string]any, tokens int, last measure) (measure, error) {
	if g.off.Load() || tokens == 0 {
		return measure{}, nil
	}
	now := measureOf(request["messages"].([]wire.Message), tokens)
	longest := max(tokens, last.counted+now.most-last.most)
	mayBeLonger := int64(longest) > g.wholeUpTo.Load()
	// A prompt whose history is drawn does not extend the last, so it may well be shorter.
	looksShort := tokens-last.counted < now.fewest-last.fewest && imageIn(request) == nil
	if !looksShort && !mayBeLonger {
		return now, nil
	}
	// A large pad clears the most that this prompt could be, and longer ones too, so that a run makes few tests. It may itself not fit.
	pads := []int{smallPad}
	if large := max(tokens/2, longest-tokens+tokens/4); large > smallPad && int64(tokens+large) > g.wholeUpTo.Load() && !g.nearEnd.Load() {
		pads = []int{large, smallPad}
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
			g.wholeUpTo.Store(max(g.wholeUpTo.Load(), int64(counted)))
			return now, nil
		}
		g.nearEnd.Store(true)
	}
	return now, policy.Refusef("%s silently drops part of the prompt: it counted %d tokens, and no more when words were added; "+
		"give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)", c.server.Address(), tokens)
}

// padded returns the request with that many more words in its first user message.
func padded(request map[string]any, words int) map[string]any {
	messages := slices.Clone(request["messages"].([]wire.Message))
	messages[slices.IndexFunc(messages, func(m wire.Message) bool { return m.Role == record.User })].Content += strings.Repeat(padWord, words)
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
