package local

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/trainer/chat"
	"skillslate/trainer/model"
	"skillslate/trainer/tokenizer"
)

// A Format is how a model reads and writes conversations. It is safe for concurrent use.
type Format struct {
	// TextTools describes the tools in the system prompt. It is set for a template that has no calls of a syntax that episodes parse.
	TextTools bool
	// Variables is a JSON object for the chat template.
	Variables json.RawMessage

	tokenizer *tokenizer.Tokenizer
	template  *chat.Template
	ends      []int32
	context   int
}

// NewFormat reads a model's tokenizer and chat template.
func NewFormat(source *model.Source) (*Format, error) {
	f := &Format{Variables: json.RawMessage(`{"enable_thinking":false}`), context: source.Context} // as the protocol asks of a server
	var err error
	if f.tokenizer, err = tokenizer.Load(source); err == nil {
		f.template, err = chat.Load(source)
	}
	if err == nil {
		f.ends, err = chat.EndTokens(source, f.tokenizer)
	}
	if err == nil && f.tokenizer.Size() > source.Vocabulary {
		err = fmt.Errorf("its tokenizer has %d tokens, and its vocab_size is %d", f.tokenizer.Size(), source.Vocabulary)
	}
	if err == nil {
		f.TextTools = !f.writesCalls()
		_, err = f.render([]record.Message{{Role: record.User, Content: "Hello"}}, nil, true)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.ID(), err)
	}
	return f, nil
}

// writesCalls reports whether the template shows the model its tools, and writes a call so that an episode would find it.
func (f *Format) writesCalls() bool {
	const mark = "/probe"
	messages := []record.Message{
		{Role: record.User, Content: "Hello"},
		{Role: record.Assistant, Calls: []record.Call{{ID: "call00100", Name: agent.Tools[0].Name, Arguments: `{"path":"` + mark + `"}`}}},
		{Role: record.Tool, Content: "{}", CallID: "call00100"},
	}
	with, err := f.render(messages, agent.Tools, true)
	without, _ := f.render(messages, nil, true)
	return err == nil && with != without && slices.ContainsFunc(agent.ParseCalls(with), func(c record.Call) bool { return strings.Contains(c.Arguments, mark) })
}

// render applies the template. A special token that is spelled in a message stays text, and cannot end a turn.
func (f *Format) render(messages []record.Message, tools []policy.Tool, generationPrompt bool) (string, error) {
	quoted := func(value any) json.RawMessage { return json.RawMessage(f.tokenizer.Quote(record.JSON(value))) }
	if !f.TextTools {
		var field json.RawMessage
		if len(tools) > 0 {
			field = quoted(wire.Tools(tools))
		}
		return f.template.Render(quoted(wire.ForTemplate(messages)), field, f.Variables, generationPrompt)
	}
	history := wire.AsText(messages)
	if len(tools) > 0 {
		if history[0].Role != record.System {
			history = slices.Insert(history, 0, wire.Message{Role: record.System})
		}
		history[0].Content = wire.DescribeTools(tools) + history[0].Content
	}
	return f.template.Render(quoted(history), nil, f.Variables, generationPrompt)
}

// PromptTokens counts the tokens of a conversation's prompt.
func (f *Format) PromptTokens(messages []record.Message, tools []policy.Tool) (int, error) {
	prompt, err := f.render(messages, tools, true)
	if err != nil {
		return 0, err
	}
	tokens, err := f.tokenizer.Encode(prompt)
	return len(tokens), err
}

// A history is the tokens of a conversation so far. Encoding its text again could split it otherwise than the model did.
type history struct {
	text   string
	tokens []int32
	turns  []mark // after each reply
}

type mark struct{ text, tokens int }

// rewrite makes the history spell a prompt, and keeps each turn that the prompt still starts with.
// A template that drops earlier reasoning loses turns here, and so does trimming a long conversation.
func (h *history) rewrite(prompt string, t *tokenizer.Tokenizer) error {
	for len(h.turns) > 0 {
		kept := h.turns[len(h.turns)-1]
		if strings.HasPrefix(prompt, h.text[:kept.text]) {
			rest, err := t.Continue(prompt[kept.text:])
			h.text, h.tokens = prompt, append(h.tokens[:kept.tokens:kept.tokens], rest...)
			return err
		}
		h.turns = h.turns[:len(h.turns)-1]
	}
	tokens, err := t.Encode(prompt)
	h.text, h.tokens = prompt, tokens
	return err
}

// extend adds a reply. tokens are all the history's and then the reply's.
func (h *history) extend(reply string, tokens []int32) {
	h.text, h.tokens = h.text+reply, tokens
	h.turns = append(h.turns, mark{len(h.text), len(tokens)})
}

// Replies encodes each assistant message from the from'th message on, in the context that the model would write it in.
// It stops with [policy.ErrOverflow] at one that passes the model's context, since each renders all before it.
func (f *Format) Replies(messages []record.Message, tools []policy.Tool, from int) (replies []record.Sampled, err error) {
	var h history
	for i := max(from, 1); i < len(messages); i++ {
		if messages[i].Role != record.Assistant {
			continue
		}
		prompt, reply, err := f.splitLast(messages[:i+1], tools)
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		said, err := f.tokenizer.Continue(reply)
		if err = cmp.Or(err, h.rewrite(prompt, f.tokenizer)); err != nil {
			return nil, err
		}
		start := len(h.tokens)
		if h.extend(reply, append(h.tokens, said...)); len(h.tokens) > f.context {
			return nil, fmt.Errorf("message %d: %w", i+1, policy.ErrOverflow)
		}
		replies = append(replies, record.Sampled{Tokens: h.tokens, From: start})
	}
	return replies, nil
}

// splitLast returns the prompt of a conversation's last message, and what the model must write after it, with its end token.
func (f *Format) splitLast(messages []record.Message, tools []policy.Tool) (prompt, reply string, err error) {
	whole, err := f.render(messages, tools, false)
	if err == nil {
		prompt, err = f.render(messages[:len(messages)-1], tools, true)
	}
	if err != nil {
		return "", "", err
	}
	// A prompt can hold more than the conversation does at that place, such as an empty or an opened block of reasoning.
	if !strings.HasPrefix(whole, prompt) {
		prompt = prompt[:max(strings.LastIndex(prompt, wire.ThinkOpen), 0)]
	}
	reply, follows := strings.CutPrefix(whole, prompt)
	end := 0
	for _, id := range f.ends {
		if token := f.tokenizer.Text(id); strings.Contains(reply, token) {
			if at := strings.Index(reply, token) + len(token); end == 0 || at < end {
				end = at
			}
		}
	}
	if !follows || prompt == "" || end == 0 {
		return "", "", errors.New("the chat template does not write it as its own prompt, the reply and an end token")
	}
	return prompt, reply[:end], nil
}
