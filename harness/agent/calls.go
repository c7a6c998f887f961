package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

// CallOpen starts each call that is written as text.
const CallOpen = "<tool_call>"

const (
	callClose    = "</tool_call>"
	maxTextCalls = 5
	// maxCandidates bounds the work on a reply that is nothing but opening tags.
	maxCandidates = 100
)

// ParseCalls finds the tool calls written in a reply: those in JSON or, if there are none, those in tags.
func ParseCalls(text string) []record.Call { return protocolTags.parseCalls(text) }

// ParseCallsTo is ParseCalls for a client's own tools, whose schemas say what each value in tags is.
func ParseCallsTo(tools []policy.Tool, text string) []record.Call {
	return tagSyntax{anyFunctionTag, anyParameterTag, schemaValues(tools)}.parseCalls(text)
}

func (s tagSyntax) parseCalls(text string) []record.Call {
	if calls := scanCalls(text, parseJSONCall); len(calls) > 0 {
		return calls
	}
	return scanCalls(text, s.parseCall)
}

// scanCalls tries parse after each opening tag. It returns a call and the text that follows it.
func scanCalls(text string, parse func(string) (call record.Call, rest string, ok bool)) []record.Call {
	var calls []record.Call
	rest := text
	for tried := 0; tried < maxCandidates && len(calls) < maxTextCalls; tried++ {
		var found bool
		if _, rest, found = strings.Cut(rest, CallOpen); !found {
			break
		}
		start := len(text) - len(rest) - len(CallOpen)
		call, after, ok := parse(rest)
		if after, closed := cutTag(after, callClose); ok && closed {
			call.Span = record.Extent{Offset: int64(start), Length: int64(len(text) - len(after) - start)}
			calls, rest = append(calls, call), after
		}
	}
	return calls
}

func cutTag(text, tag string) (rest string, found bool) {
	return strings.CutPrefix(strings.TrimLeft(text, " \t\r\n"), tag)
}

func parseJSONCall(text string) (call record.Call, rest string, ok bool) {
	var written struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	// A decoder finds the value's end, so a closing tag inside a string does not end the call.
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&written) != nil || written.Name == "" {
		return call, "", false
	}
	return record.Call{Name: written.Name, Arguments: record.ArgumentText(written.Arguments)}, text[decoder.InputOffset():], true
}

// acceptCalls collapses identical calls, applies the cap, and gives each an id of its own.
func acceptCalls(calls []record.Call, limit, turn int) []record.Call {
	var accepted []record.Call
	for _, call := range calls {
		same := func(other record.Call) bool { return other.Name == call.Name && other.Arguments == call.Arguments }
		if len(accepted) == limit || slices.ContainsFunc(accepted, same) {
			continue
		}
		if call.ID == "" || slices.ContainsFunc(accepted, func(other record.Call) bool { return other.ID == call.ID }) {
			call.ID = fmt.Sprintf("call%03d%02d", turn, len(accepted)) // some templates want nine letters and digits
		}
		accepted = append(accepted, call)
	}
	return accepted
}

// signature is what the protocol compares to see that an agent repeats itself.
func signature(message record.Message) string {
	parts := []string{firstChars(strings.TrimSpace(message.Content), 120)}
	for _, call := range message.Calls {
		parts = append(parts, call.Name, firstChars(call.Arguments, 80))
	}
	return strings.Join(parts, "\x00")
}
