// Package policy is the seam between an episode and whoever answers its turns.
package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"skillslate/results/record"
	"skillslate/tasks"
)

// A Policy is safe for concurrent use.
type Policy interface {
	Start(ctx context.Context, setup Setup) (Chat, error)
}

// Setup is what holds for a whole episode.
type Setup struct {
	Tools     []Tool
	MaxTokens int
	Seed      uint64
	// Task is for reference policies. One that stands for an agent looks at the messages alone.
	Task *tasks.Task
}

// A Tool is a function that a model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // a JSON schema
}

// A Chat answers the turns of one episode.
type Chat interface {
	Reply(ctx context.Context, messages []record.Message) (Reply, error)
}

// A Reply is an assistant's message and its cost. The cost is set even with an error.
// Calls that are written in the message's text are left for the episode to find.
type Reply struct {
	Message                        record.Message
	PromptTokens, CompletionTokens int
	Retries                        int
	Lost                           time.Duration // to the server's failures, so not the agent's time
}

// A Router chooses the one skill that an agent will be offered.
type Router interface {
	Route(ctx context.Context, prompt string, candidates []tasks.Entry) (index int, err error)
}

// NoChoice is the index from a router that names no skill. That is its own failure: the agent goes on without one.
const NoChoice = -1

var (
	// ErrOverflow means that the conversation has outgrown the model's context. It ends an episode, which is then graded.
	ErrOverflow = errors.New("the conversation is longer than the model's context")
	// ErrRefused marks a failure that trying again cannot mend.
	ErrRefused = errors.New("refused")
)

type refusal string

func (r refusal) Error() string { return string(r) }

func (refusal) Is(target error) bool { return target == ErrRefused }

// Refusef returns an [ErrRefused] that says only this.
func Refusef(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }
