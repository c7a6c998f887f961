// Package scripted has the policies that need no model: a ceiling, a floor and a baseline.
package scripted

import (
	"context"
	"strings"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/world"
)

// A Policy answers each turn from the messages so far. It makes at most one call, and none once it is done.
type Policy func(setup policy.Setup, messages []record.Message) []record.Call

// Start implements [policy.Policy].
func (p Policy) Start(_ context.Context, setup policy.Setup) (policy.Chat, error) {
	return chat{p, setup}, nil
}

type chat struct {
	next  Policy
	setup policy.Setup
}

func (c chat) Reply(_ context.Context, messages []record.Message) (policy.Reply, error) {
	message := record.Message{Calls: c.next(c.setup, messages)}
	if len(message.Calls) == 0 {
		message.Content = "Done."
	}
	return policy.Reply{Message: message}, nil
}

func call(tool, argument, value string) []record.Call {
	return []record.Call{{Name: tool, Arguments: record.JSON(map[string]string{argument: value})}}
}

func countCalls(messages []record.Message, tool string) (count int) {
	for _, m := range messages {
		if len(m.Calls) > 0 && m.Calls[0].Name == tool {
			count++
		}
	}
	return count
}

func hasCalled(messages []record.Message, tool string) bool { return countCalls(messages, tool) > 0 }

// Nop does nothing.
var Nop Policy = func(policy.Setup, []record.Message) []record.Call { return nil }

// Solution reads the oracle if it is on offer, and runs the task's own solution. In a world it makes one move a turn,
// so that a model which imitates it learns to act on what it has observed.
var Solution = reference{func(setup policy.Setup, messages []record.Message) []record.Call {
	oracle, _ := setup.Task.Oracle()
	if moves := world.Moves(setup.Task); moves != nil {
		return follow(oracle, moves, messages)
	}
	return Follow(oracle, setup.Task.Solution)(setup, messages)
}}

type reference struct{ Policy }

// PlaysSolution has the runner reveal a solution that is not a script.
func (reference) PlaysSolution() {}

// Follow reads a skill if it is on offer, and runs a script. Either may be empty.
func Follow(entry tasks.Entry, script string) Policy {
	return func(_ policy.Setup, messages []record.Message) []record.Call {
		return follow(entry, []string{script}, messages)
	}
}

// follow runs one script a turn.
func follow(entry tasks.Entry, scripts []string, messages []record.Message) []record.Call {
	listing, _ := between(messages[0].Content, "available_skills")
	switch run := countCalls(messages, "exec"); {
	case run == len(scripts):
		return nil
	case entry.Skill != nil && !hasCalled(messages, "read") && strings.Contains(listing, agent.Location(entry.Skill)):
		return call("read", "path", agent.Location(entry.Skill))
	case scripts[run] == "":
		return nil
	default:
		return call("exec", "command", scripts[run])
	}
}

// between returns the contents of the first element with that tag, and the text after it.
func between(text, tag string) (inside, after string) {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inside, after, _ = strings.Cut(rest, "</"+tag+">")
	return inside, after
}
