package evolve

import (
	"context"
	"errors"

	"skillslate/harness/policy"
	"skillslate/harness/policy/endpoint"
	"skillslate/harness/policy/local"
	"skillslate/results/record"
)

// A Question is one request to a model that has no tools.
type Question struct {
	endpoint.Question
	// A local model follows no schema, so its reply is begun for it with Opening. Seed is its luck.
	Opening string
	Seed    uint64
}

// A Reply is what a model said, and the tokens that it took in and gave out.
type Reply struct {
	Text   string `json:"text"`
	CutOff bool   `json:"cut_off,omitempty"`
	Tokens int    `json:"tokens"`
}

func replyOf(opening string, r policy.Reply) Reply {
	return Reply{Text: opening + r.Message.Content, CutOff: r.Message.CutOff, Tokens: r.PromptTokens + r.CompletionTokens}
}

// A Model answers questions, and is safe for concurrent use.
type Model func(ctx context.Context, q Question) (Reply, error)

// Remote is the model behind an endpoint.
func Remote(e *endpoint.Endpoint) Model {
	return func(ctx context.Context, q Question) (Reply, error) {
		reply, err := e.Answer(ctx, q.Question)
		return replyOf("", reply), err
	}
}

// Local is a model that runs in this process.
func Local(shared local.Policy) Model {
	return func(ctx context.Context, q Question) (Reply, error) {
		p := shared
		p.Opening, p.Draw.Temperature = q.Opening, float32(q.Temperature)
		chat, err := p.Start(ctx, policy.Setup{MaxTokens: q.MaxTokens, Seed: q.Seed})
		if err != nil {
			return Reply{}, err
		}
		reply, err := chat.Reply(ctx, q.Messages())
		if err == nil && reply.Message.CutOff && reply.CompletionTokens < q.MaxTokens {
			err = policy.ErrOverflow
		}
		return replyOf(q.Opening, reply), err
	}
}

// Messages is the question as a conversation.
func (q Question) Messages() []record.Message {
	return []record.Message{{Role: record.System, Content: q.System}, {Role: record.User, Content: q.User}}
}

// fewestChars is the least of an item that is worth showing.
const fewestChars = 200

// Fit tries something with so many characters of each item, and with half as many for as long as it overflows a model's context.
func Fit[T any](chars int, try func(chars int) (T, error)) (T, error) {
	for {
		result, err := try(chars)
		if !errors.Is(err, policy.ErrOverflow) {
			return result, err
		}
		if chars /= 2; chars < fewestChars {
			return result, policy.Refusef("%v; use a model with a longer context, a shorter skill or a lower limit of tokens", err)
		}
	}
}
