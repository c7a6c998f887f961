package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"skillslate/trainer/chat/jinja"
	"skillslate/trainer/textfile"
	"skillslate/trainer/tokenizer"
)

const (
	configFile   = "tokenizer_config.json"
	templateFile = "chat_template.jinja"
	defaultName  = "default"
	toolsName    = "tool_use"
)

// readOptional returns nothing for a file that is not there.
func readOptional(dir fs.FS, name string) ([]byte, error) {
	data, err := textfile.Read(dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// settings is a JSON file's fields.
type settings map[string]json.RawMessage

func readSettings(dir fs.FS, name string) (settings, error) {
	data, err := readOptional(dir, name)
	if data == nil || err != nil {
		return nil, err
	}
	var s settings
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// readTokenizerConfig takes in special_tokens_map.json, which transformers prefers in the older layout, the one without
// added_tokens_decoder.
func readTokenizerConfig(dir fs.FS) (settings, error) {
	config, err := readSettings(dir, configFile)
	if err != nil || config["added_tokens_decoder"] != nil {
		return config, err
	}
	tokens, err := readSettings(dir, "special_tokens_map.json")
	merged := settings{}
	maps.Copy(merged, config)
	maps.Copy(merged, tokens)
	return merged, err
}

// specialTokens returns the named tokens, such as bos_token. Each is a string, or an object with its content.
func (s settings) specialTokens() map[string]string {
	tokens := map[string]string{}
	for name, raw := range s {
		var token struct{ Content string }
		if strings.HasSuffix(name, "_token") &&
			(json.Unmarshal(raw, &token.Content) == nil || json.Unmarshal(raw, &token) == nil) && token.Content != "" {
			tokens[name] = token.Content
		}
	}
	return tokens
}

type source struct{ file, text string }

// parse returns nil for an empty source.
func (s source) parse() (*parsed, error) {
	if s.text == "" {
		return nil, nil
	}
	template, err := jinja.Parse(s.text)
	if err != nil {
		return nil, fmt.Errorf("chat template in %s: %w", s.file, err)
	}
	return &parsed{template, s.file}, nil
}

// findTemplates returns templates by name. Those in files of their own replace all those in the configuration.
func findTemplates(dir fs.FS, config settings) (map[string]source, error) {
	sources := map[string]source{}
	for _, name := range []string{defaultName, toolsName} {
		file := templateFile
		if name != defaultName {
			file = "additional_chat_templates/" + name + ".jinja"
		}
		data, err := readOptional(dir, file)
		if err != nil {
			return nil, err
		}
		if data != nil {
			sources[name] = source{file, string(data)}
		}
	}
	raw := config["chat_template"]
	if len(sources) > 0 || raw == nil {
		return sources, nil
	}
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return map[string]source{defaultName: {configFile, text}}, nil
	}
	var named []struct{ Name, Template string }
	if json.Unmarshal(raw, &named) != nil {
		return nil, fmt.Errorf("%s: chat_template is neither a string nor a list of named templates", configFile)
	}
	for _, entry := range named {
		sources[entry.Name] = source{configFile, entry.Template}
	}
	return sources, nil
}

// EndTokens returns, in rising order, the ids that end a model's turn: eos_token_id of generation_config.json and
// config.json or its text_config, and the tokenizer's eos_token.
func EndTokens(dir fs.FS, t *tokenizer.Tokenizer) ([]int32, error) {
	var ends []int32
	for _, file := range []string{"generation_config.json", "config.json"} {
		ids, err := readEndIDs(dir, file, t.Size())
		if err != nil {
			return nil, err
		}
		ends = append(ends, ids...)
	}
	config, err := readTokenizerConfig(dir)
	if err != nil {
		return nil, err
	}
	if token, ok := config.specialTokens()["eos_token"]; ok {
		id, known := t.ID(token)
		if !known {
			return nil, fmt.Errorf("%s: eos_token %q is not in the vocabulary", configFile, token)
		}
		ends = append(ends, id)
	}
	if len(ends) == 0 {
		return nil, fmt.Errorf("no token ends the model's turn: set eos_token_id in generation_config.json or eos_token in %s", configFile)
	}
	slices.Sort(ends)
	return slices.Compact(ends), nil
}

func readEndIDs(dir fs.FS, file string, size int) ([]int32, error) {
	config, err := readSettings(dir, file)
	var text settings // of a model that also takes images
	if config["eos_token_id"] == nil && json.Unmarshal(config["text_config"], &text) == nil {
		config = text
	}
	raw := config["eos_token_id"]
	if err != nil || raw == nil {
		return nil, err
	}
	var ids []int32
	if json.Unmarshal(raw, &ids) != nil {
		ids = make([]int32, 1)
		if json.Unmarshal(raw, &ids[0]) != nil {
			return nil, fmt.Errorf("%s: eos_token_id is neither an integer nor a list of them", file)
		}
	}
	for _, id := range ids {
		if id < 0 || int(id) >= size {
			return nil, fmt.Errorf("%s: eos_token_id %d is outside the vocabulary of %d", file, id, size)
		}
	}
	return ids, nil
}
