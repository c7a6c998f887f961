package chat

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"skillslate/trainer/tokenizer"
)

const greeting = `[{"role": "user", "content": "hi"}]`

type files map[string]string

func (f files) dir() fstest.MapFS {
	dir := fstest.MapFS{}
	for name, text := range f {
		dir[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return dir
}

func render(f files, messages, tools, variables string) (string, error) {
	template, err := Load(f.dir())
	if err != nil {
		return "", err
	}
	return template.Render(json.RawMessage(messages), json.RawMessage(tools), json.RawMessage(variables), true)
}

func TestRender(t *testing.T) {
	named := files{configFile: `{"chat_template": [{"name": "default", "template": "plain"}, {"name": "tool_use", "template": "tools"}]}`}
	const calls = `[{"role": "assistant", "content": null, "reasoning": "hm", "tool_calls": [
		{"function": {"arguments": "{\"z\":1.0,\"a\":\"é<\"}"}}, {"function": {"arguments": "{oops"}}]}]`
	for name, c := range map[string]struct {
		files                            files
		messages, tools, variables, want string
	}{
		"named default":  {named, greeting, "null", "", "plain"},
		"named tool_use": {named, greeting, "[]", "", "tools"},
		"file first, with BOM and CRLF": {
			files{templateFile: "\ufeffa\r\nb\r\n", configFile: named[configFile]}, greeting, "[]", "", "a\nb",
		},
		"variables": {
			files{
				templateFile:              "{{ bos_token }}{{ eos_token }}{{ pad_token }} {{ think }} {{ tools }} {{ strftime_now('%d %b %Y') }}",
				configFile:                `{"bos_token": {"content": "<s>"}, "pad_token": null}`,
				"special_tokens_map.json": `{"eos_token": "</s>"}`,
			},
			greeting, "", `{"think": false}`, "<s></s> False None 26 Jul 2024",
		},
		"calls": {
			files{templateFile: "{% set m = messages[0] %}{{ m.content is defined }} {{ m.reasoning_content }} " +
				"{{ m.tool_calls | map(attribute='function.arguments') | list | tojson }}"},
			calls, "", "", `False hm [{"z": 1.0, "a": "é<"}, "{oops"]`,
		},
	} {
		if got, err := render(c.files, c.messages, c.tools, c.variables); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestRenderErrors(t *testing.T) {
	for _, c := range []struct {
		files          files
		messages, want string
	}{
		{files{}, greeting, "save a template as chat_template.jinja"},
		{files{configFile: "{"}, greeting, configFile},
		{files{configFile: `{"chat_template": 1}`}, greeting, "neither a string"},
		{files{templateFile: "\n{% include 'x' %}"}, greeting, `chat_template.jinja: line 2: the tag "include"`},
		{files{templateFile: "{{ raise_exception('no') }}"}, greeting, "chat_template.jinja: line 1: no"},
		{files{templateFile: "x"}, "[]", "messages: there are none"},
		{files{templateFile: "x"}, "[1]", "not an object"},
	} {
		if _, err := render(c.files, c.messages, "", ""); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func trainTokenizer(t *testing.T) *tokenizer.Tokenizer {
	data, err := tokenizer.Train(slices.Values([]string{}), tokenizer.Recipe{Size: 257, Pattern: ".", Special: []string{"<end>"}})
	if err != nil {
		t.Fatal(err)
	}
	trained, err := tokenizer.Load(files{"tokenizer.json": string(data)}.dir())
	if err != nil {
		t.Fatal(err)
	}
	return trained
}

func TestQuotedTextSurvivesATemplate(t *testing.T) {
	trained := trainTokenizer(t)
	messages, _ := json.Marshal([]map[string]string{{"content": trained.Quote("<end>")}})
	prompt, err := render(files{templateFile: "{{ messages[0].content | trim | tojson }}<end>"}, string(messages), "", "")
	got, _ := trained.Encode(prompt)
	if want := append([]int32(`"<end>"`), 256); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestEndTokens(t *testing.T) {
	trained := trainTokenizer(t)
	got, err := EndTokens(files{
		"generation_config.json": `{"eos_token_id": [7, 3]}`, "config.json": `{"eos_token_id": 3}`, configFile: `{"eos_token": "<end>"}`,
	}.dir(), trained)
	if want := []int32{3, 7, 256}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if got, err := EndTokens(files{"config.json": `{"text_config": {"eos_token_id": 5}}`}.dir(), trained); err != nil || !slices.Equal(got, []int32{5}) {
		t.Errorf("got %v, %v from text_config", got, err)
	}
	for want, f := range map[string]files{
		"no token ends":          {"config.json": `{"eos_token_id": null}`},
		"neither an integer":     {"config.json": `{"eos_token_id": "x"}`},
		"outside the vocabulary": {"config.json": `{"eos_token_id": 999}`},
		"not in the vocabulary":  {configFile: `{"eos_token": "<other>"}`},
	} {
		if _, err := EndTokens(f.dir(), trained); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
