// Package chat turns a conversation into a prompt with a model's own chat template, as transformers'
// apply_chat_template does, and finds the tokens that end the model's turn.
package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/itchyny/timefmt-go"

	"skillslate/trainer/chat/jinja"
)

// today is fixed so that runs reproduce. It is the date that Llama 3's templates fall back on.
var today = time.Date(2024, time.July, 26, 0, 0, 0, 0, time.UTC)

// A Template renders conversations for one model. It is safe for concurrent use.
type Template struct {
	plain, withTools *parsed // plain is nil if the model has only a template for tools
	specialTokens    map[string]string
}

type parsed struct {
	*jinja.Template
	file string
}

// Load reads the chat template and the special tokens from a model's folder.
func Load(dir fs.FS) (*Template, error) {
	config, err := readTokenizerConfig(dir)
	if err != nil {
		return nil, err
	}
	sources, err := findTemplates(dir, config)
	if err != nil {
		return nil, err
	}
	t := &Template{specialTokens: config.specialTokens()}
	if t.plain, err = sources[defaultName].parse(); err != nil {
		return nil, err
	}
	if t.withTools, err = sources[toolsName].parse(); err != nil {
		return nil, err
	}
	if t.plain == nil && t.withTools == nil {
		return nil, fmt.Errorf("the model has no chat template: use an instruction-tuned model, or save a template as %s in its folder", templateFile)
	}
	return t, nil
}

// Render returns the prompt for messages and tools, which are JSON arrays in OpenAI's form. variables is a JSON object
// of extra template variables, such as enable_thinking. tools and variables may be nil.
func (t *Template) Render(messages, tools, variables json.RawMessage, generationPrompt bool) (string, error) {
	scope, err := t.scope(messages, tools, variables)
	if err != nil {
		return "", err
	}
	scope.Set("add_generation_prompt", generationPrompt)
	template := t.plain
	if scope.Get("tools") != nil && t.withTools != nil {
		template = t.withTools
	}
	if template == nil {
		return "", errors.New("the model has a chat template for conversations with tools, but no default one")
	}
	prompt, err := template.Render(scope)
	if err != nil {
		return "", fmt.Errorf("chat template in %s: %w", template.file, err)
	}
	return prompt, nil
}

func (t *Template) scope(messages, tools, variables json.RawMessage) (*jinja.Dict, error) {
	scope := &jinja.Dict{}
	scope.Set("strftime_now", jinja.Func(func(format string) string { return timefmt.Format(today, format) }))
	scope.Set("documents", nil)
	for name, token := range t.specialTokens {
		scope.Set(name, token)
	}
	extra, err := decode[*jinja.Dict](variables, "an object")
	if err != nil {
		return nil, fmt.Errorf("template variables: %w", err)
	}
	if extra != nil {
		for _, name := range extra.Keys() {
			scope.Set(name, extra.Get(name))
		}
	}
	conversation, err := readMessages(messages)
	if err != nil {
		return nil, fmt.Errorf("messages: %w", err)
	}
	scope.Set("messages", conversation)
	toolList, err := decode[[]any](tools, "an array")
	if err != nil {
		return nil, fmt.Errorf("tools: %w", err)
	}
	if scope.Set("tools", nil); toolList != nil {
		scope.Set("tools", toolList)
	}
	return scope, nil
}
