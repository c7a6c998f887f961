package policy

import (
	"context"
	"sync/atomic"

	"skillslate/results/record"
)

// A Budget counts the tokens that models take in and give out. A nil one counts nothing and never runs out.
type Budget struct {
	Limit int
	spent atomic.Int64
}

// Spend counts tokens.
func (b *Budget) Spend(tokens int) {
	if b != nil {
		b.spent.Add(int64(tokens))
	}
}

// Spent returns the count.
func (b *Budget) Spent() int { return int(b.spent.Load()) }

// Exhausted reports whether the count has reached the limit.
func (b *Budget) Exhausted() bool { return b != nil && b.Spent() >= b.Limit }

// Charging returns a policy whose replies are counted.
func (b *Budget) Charging(p Policy) Policy { return charged{budget: b, policy: p} }

type charged struct {
	budget *Budget
	policy Policy
	chat   Chat
}

func (c charged) Start(ctx context.Context, setup Setup) (_ Chat, err error) {
	c.chat, err = c.policy.Start(ctx, setup)
	return c, err
}

func (c charged) Reply(ctx context.Context, messages []record.Message) (Reply, error) {
	reply, err := c.chat.Reply(ctx, messages)
	c.budget.Spend(reply.PromptTokens + reply.CompletionTokens)
	return reply, err
}

// EstimateTokens guesses at the tokens of a text that no model has counted.
func EstimateTokens(text string) int { return (len(text) + 3) / 4 }
