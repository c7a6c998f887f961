package agent

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
func ParseCalls(text string) []record.Call {
	if calls := scanCalls(text, parseJSONCall); len(calls) > 0 {
		return calls
	}
	return scanCalls(text, parseTaggedCall)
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

var (
	functionTag  = regexp.MustCompile(`^\s*<function=(\w+)>`)
	parameterTag = regexp.MustCompile(`^\s*<parameter=(\w+)>`)
)

func parseTaggedCall(text string) (call record.Call, rest string, ok bool) {
	function := functionTag.FindStringSubmatch(text)
	if function == nil {
		return call, "", false
	}
	rest = text[len(function[0]):]
	arguments := map[string]any{}
	for {
		parameter := parameterTag.FindStringSubmatch(rest)
		if parameter == nil {
			break
		}
		var value string
		if value, rest, ok = strings.Cut(rest[len(parameter[0]):], "</parameter>"); !ok {
			return call, "", false
		}
		value = strings.TrimSpace(value)
		arguments[parameter[1]] = value
		// Text stays text even if it reads as JSON, or a file's content would lose its layout and its quotes.
		if json.Valid([]byte(value)) && !slices.Contains(verbatimParameters, parameter[1]) {
			arguments[parameter[1]] = json.RawMessage(value)
		}
	}
	rest, ok = cutTag(rest, "</function>")
	return record.Call{Name: function[1], Arguments: record.JSON(arguments)}, rest, ok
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
