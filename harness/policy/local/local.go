// Package local makes a policy of a model that runs in this process.
package local

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/trainer/sampler"
)

// A Policy samples from a model. Copies of one share its sampler, and so its batches and its cache.
type Policy struct {
	Format
	Sampler *sampler.Sampler
	Draw    kernels.Draw
	// Opening is written for the model at the start of its reply, and is no part of the message. It suits a chat of one turn.
	Opening string
	// Stream, if set, is given a reply's text as it comes, in whole characters, with its reasoning and without its end token.
	// thinking says that the prompt has opened the reasoning already.
	Stream func(text string, thinking bool)
}

// Start implements [policy.Policy].
func (p Policy) Start(_ context.Context, setup policy.Setup) (policy.Chat, error) {
	return &conversation{Policy: p, setup: setup}, nil
}

type conversation struct {
	Policy
	setup   policy.Setup
	history history
}

// Reply counts none of its time as the agent's: that depends on the machine and its load, and a result must not.
func (c *conversation) Reply(ctx context.Context, messages []record.Message) (reply policy.Reply, err error) {
	defer func(start time.Time) { reply.Lost = time.Since(start) }(time.Now())
	prompt, err := c.render(messages, c.setup.Tools, true)
	if err != nil {
		return reply, policy.Refusef("%v", err)
	}
	prompt += c.Opening
	if err := c.history.rewrite(prompt, c.tokenizer); err != nil {
		return reply, policy.Refusef("%v", err)
	} else if len(c.history.tokens) == 0 {
		return reply, policy.Refusef("the chat template gives an empty prompt")
	}
	thinking, from := strings.HasSuffix(strings.TrimSpace(prompt), wire.ThinkOpen), len(c.history.tokens)
	request := sampler.Request{
		Prompt: c.history.tokens, MaxTokens: c.setup.MaxTokens, End: c.ends, Draw: c.Draw, Seed: [2]uint64{c.setup.Seed, uint64(len(messages))},
	}
	var streamed spelling
	if c.Stream != nil {
		request.Each = func(token int32) { c.Stream(streamed.add(c.tokenizer.Text(token)), thinking) }
	}
	result, err := c.Sampler.Generate(ctx, request)
	if errors.Is(err, sampler.ErrTooLong) {
		return reply, fmt.Errorf("%w: %w", policy.ErrOverflow, err)
	}
	if reply.PromptTokens = from; err != nil {
		return reply, err
	}
	if result.Ended && streamed.pending != "" {
		c.Stream(string([]rune(streamed.pending)), thinking) // the end token has shown that these bytes are no character
	}
	reply.Message, reply.CompletionTokens = c.message(result, from, thinking), len(result.LogProbs)
	c.history.extend(reply.Message.Sampled.Text, result.Tokens)
	return reply, nil
}

func (c *conversation) message(result sampler.Result, from int, thinking bool) record.Message {
	var s spelling
	for _, token := range result.Tokens[from:] {
		s.add(c.tokenizer.Text(token))
	}
	sampled := &record.Sampled{Tokens: result.Tokens, From: from, LogProbs: result.LogProbs, Text: s.text.String(), Ends: s.ends}
	said := sampled.Text
	if result.Ended {
		said = strings.TrimSuffix(said, c.tokenizer.Text(result.Tokens[len(result.Tokens)-1]))
	}
	message := record.Message{Role: record.Assistant, CutOff: !result.Ended, Sampled: sampled}
	message.Reasoning, sampled.ContentAt = wire.Thoughts(said, thinking)
	message.Content = said[sampled.ContentAt:]
	return message
}

// A spelling turns tokens, which may split a character or hold bytes that are none, into valid text.
type spelling struct {
	text    strings.Builder
	ends    []int
	pending string // the start of a character, which counts for the token that completes it
}

// add returns the text that a token's bytes complete.
func (s *spelling) add(token string) string {
	start := s.text.Len()
	for s.pending += token; utf8.FullRuneInString(s.pending); {
		r, size := utf8.DecodeRuneInString(s.pending)
		s.text.WriteRune(r)
		s.pending = s.pending[size:]
	}
	s.ends = append(s.ends, s.text.Len())
	return s.text.String()[start:]
}
