package agent

import (
	"encoding/json"
	"strings"
	"testing"

	"skillslate/harness/policy"
)

const (
	jsonCall   = `<tool_call>{"name": "exec", "arguments": {"command": "ls"}}</tool_call>`
	taggedCall = "<tool_call>\n<function=read>\n<parameter=path>\na b.txt\n</parameter>\n<parameter=limit>5</parameter>\n</function>\n</tool_call>"
)

var callCases = map[string]string{
	"no call":                          "",
	"Let me look.\n" + jsonCall + "ok": `exec{"command": "ls"}`,
	taggedCall:                         `read{"limit":5,"path":"a b.txt"}`,
	taggedCall + jsonCall:              `exec{"command": "ls"}`,
	strings.Repeat(jsonCall, 7):        strings.Repeat(`exec{"command": "ls"}`, 5),
	`<tool_call>{"name": "exec", "argu</tool_call>` + jsonCall:                                    `exec{"command": "ls"}`,
	`<tool_call> {"name": "exec", "arguments": "{\"command\": \"a\"}"} </tool_call>`:              `exec{"command": "a"}`,
	`<tool_call>{"name": "exec", "arguments": {"command": "echo </tool_call>"}}</tool_call>`:      `exec{"command": "echo </tool_call>"}`,
	`<tool_call>{"name": "exec", "arguments": {}}`:                                                "",
	`<tool_call><function=write><parameter=content>{"a":  1}</parameter></function></tool_call>`:  `write{"content":"{\"a\":  1}"}`,
	`<tool_call><function=edit><parameter=edits>[{"a": 1}]</parameter></function></tool_call>`:    `edit{"edits":[{"a":1}]}`,
	`<tool_call><function=exec><parameter=command>true</parameter></function></tool_call>`:        `exec{"command":"true"}`,
	`<tool_call><function=exec><parameter=command>cut off by the limit</function></tool_call> hm`: "",
}

func TestParseCalls(t *testing.T) {
	for text, want := range callCases {
		got := ""
		for _, call := range ParseCalls(text) {
			got += call.Name + call.Arguments
		}
		if got != want {
			t.Errorf("%s\ngives %s\n want %s", text, got, want)
		}
	}
}

func TestAClientsSchemaTypesValuesInTags(t *testing.T) {
	tools := []policy.Tool{{Name: "maps.find-place", Parameters: json.RawMessage(`{"properties": {"text": {"type": "string"}, "near-by": {"type": "boolean"},
		"maybe": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "count": {"type": ["integer", "null"]}, "free": true}}`)}}
	for _, c := range [][3]string{
		{"text", "90210", `"90210"`}, {"text", "  indented\n", `"  indented\n"`}, {"text", "None", `"None"`}, {"near-by", "True", "true"}, {"near-by", "false", "false"},
		{"maybe", "None", "null"}, {"maybe", "1", `"1"`}, {"count", "3", "3"}, {"count", "many", `"many"`}, {"free", `{"a": [1]}`, `{"a":[1]}`},
	} {
		calls := ParseCallsTo(tools, "<tool_call>\n<function=maps.find-place>\n<parameter="+c[0]+">\n"+c[1]+"\n</parameter>\n</function>\n</tool_call>")
		if want := `{"` + c[0] + `":` + c[2] + "}"; len(calls) != 1 || calls[0].Arguments != want {
			t.Errorf("%q gives %+v, want %s", c[1], calls, want)
		}
	}
}

func FuzzParseCallsTo(f *testing.F) {
	f.Add(taggedCall, []byte(Tools[0].Parameters))
	f.Fuzz(func(t *testing.T, text string, schema []byte) {
		for _, call := range ParseCallsTo([]policy.Tool{{Name: "read", Parameters: schema}}, text) {
			if !strings.Contains(text, `"`) && !json.Valid([]byte(call.Arguments)) {
				t.Fatalf("arguments %q", call.Arguments)
			}
		}
	})
}

// The trainer masks tokens by these spans, so each must be just its own call.
func FuzzParseCalls(f *testing.F) {
	for text := range callCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := int64(0)
		for _, call := range ParseCalls(text) {
			if call.Span.Offset < end {
				t.Fatalf("spans overlap at %d", end)
			}
			end = call.Span.Offset + call.Span.Length
			own := text[call.Span.Offset:end]
			again := ParseCalls(own)
			if !strings.HasPrefix(own, CallOpen) || !strings.HasSuffix(own, callClose) || len(again) != 1 || again[0].Arguments != call.Arguments {
				t.Fatalf("%q is not the call %+v", own, call)
			}
			if strings.Contains(own, "<function=") && !strings.Contains(own, "{") && !json.Valid([]byte(call.Arguments)) {
				t.Fatalf("arguments %q", call.Arguments)
			}
		}
	})
}
