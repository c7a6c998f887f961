package agent

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

// A tagSyntax reads calls that are written as Qwen3.5 writes them. Tags do not show a value's type.
type tagSyntax struct {
	function, parameter *regexp.Regexp
	value               func(function, parameter, written string) any
}

var (
	protocolTags = tagSyntax{regexp.MustCompile(`^\s*<function=(\w+)>`), regexp.MustCompile(`^\s*<parameter=(\w+)>`), protocolValue}

	anyFunctionTag, anyParameterTag = regexp.MustCompile(`^\s*<function=([^<>\n]+)>`), regexp.MustCompile(`^\s*<parameter=([^<>\n]+)>`)
)

func (s tagSyntax) parseCall(text string) (call record.Call, rest string, ok bool) {
	function := s.function.FindStringSubmatch(text)
	if function == nil {
		return call, "", false
	}
	rest = text[len(function[0]):]
	arguments := map[string]any{}
	for {
		parameter := s.parameter.FindStringSubmatch(rest)
		if parameter == nil {
			break
		}
		var written string
		if written, rest, ok = strings.Cut(rest[len(parameter[0]):], "</parameter>"); !ok {
			return call, "", false
		}
		arguments[parameter[1]] = s.value(function[1], parameter[1], written)
	}
	rest, ok = cutTag(rest, "</function>")
	return record.Call{Name: function[1], Arguments: record.JSON(arguments)}, rest, ok
}

func protocolValue(_, parameter, written string) any {
	value := strings.TrimSpace(written)
	// Text stays text even if it reads as JSON, or a file's content would lose its layout and its quotes.
	if json.Valid([]byte(value)) && !slices.Contains(verbatimParameters, parameter) {
		return json.RawMessage(value)
	}
	return value
}

// pythonWords are how a chat template writes these values.
var pythonWords = map[string]any{"True": true, "False": false, "None": nil}

// schemaValues undoes what a chat template does to a value, which it puts on lines of its own.
func schemaValues(tools []policy.Tool) func(function, parameter, written string) any {
	return func(function, parameter, written string) any {
		kinds, trimmed := kindsOf(tools, function, parameter), strings.TrimSpace(written)
		word, isWord := pythonWords[trimmed]
		isNull := (isWord && word == nil || trimmed == "null") && slices.Contains(kinds, "null")
		switch {
		case slices.Contains(kinds, "string") && !isNull:
			return strings.TrimSuffix(strings.TrimPrefix(written, "\n"), "\n")
		case isWord:
			return word
		case json.Valid([]byte(trimmed)):
			return json.RawMessage(trimmed)
		}
		return trimmed
	}
}

// A schema is the part of a JSON schema that gives types.
type schema struct {
	Type         any // a name, or a list of them
	AnyOf, OneOf []schema
	Properties   map[string]schema
}

func kindsOf(tools []policy.Tool, function, parameter string) []any {
	var parameters schema
	if i := slices.IndexFunc(tools, func(tool policy.Tool) bool { return tool.Name == function }); i >= 0 {
		_ = json.Unmarshal(tools[i].Parameters, &parameters) // a part that is of another shape gives no type
	}
	return parameters.Properties[parameter].kinds()
}

func (s schema) kinds() []any {
	kinds, isList := s.Type.([]any)
	if !isList {
		kinds = []any{s.Type}
	}
	for _, choice := range slices.Concat(s.AnyOf, s.OneOf) {
		kinds = append(kinds, choice.kinds()...)
	}
	return kinds
}
