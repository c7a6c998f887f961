package local

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"pgregory.net/rapid"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/trainer"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
	"skillslate/trainer/sampler"
)

// A puppet makes a model say what it is told to, and gives those tokens their true log-probabilities.
type puppet struct {
	kernels.Device
	lines []int32
}

func (p *puppet) Sample(logits kernels.Tensor, _ []kernels.Draw) ([]kernels.Pick, error) {
	token := p.lines[:1]
	p.lines = p.lines[1:]
	picks := []kernels.Pick{{Token: token[0]}}
	return picks, p.Score(kernels.Tensor{}, logits, token, 1, func(logProbs []float32) []float32 {
		picks[0].LogProb = logProbs[0]
		return nil
	})
}

func newFormat(t *testing.T, template string) (*Format, fstest.MapFS) {
	files := Files(t, map[string]any{"max_position_embeddings": 400})
	files["chat_template.jinja"].Data = []byte(template)
	return Must(NewFormat(Open(t, files)))(t), files
}

// play has a model give some replies byte by byte, which is no split that its tokenizer would choose.
func play(t *testing.T, template string, replies ...string) (*Format, *model.Model, []record.Message, []record.Sampled) {
	device := CPU(t)
	format, files := newFormat(t, template)
	speaker := &puppet{Device: device}
	m := Random(t, speaker, files, model.Options{})
	p := Policy{Format: *format, Sampler: sampler.New(m)}
	defer p.Sampler.Reset()
	chat := Must(p.Start(t.Context(), policy.Setup{MaxTokens: 100}))(t)
	var messages []record.Message
	var sampled []record.Sampled
	for _, reply := range replies {
		for _, r := range reply {
			speaker.lines = append(speaker.lines, Must(format.tokenizer.Encode(string(r)))(t)...)
		}
		speaker.lines = append(speaker.lines, format.ends[0])
		messages = append(messages, record.Message{Role: record.User, Content: "hello there"})
		message := Must(chat.Reply(t.Context(), messages))(t).Message
		messages, sampled = append(messages, message), append(sampled, *message.Sampled)
	}
	if _, err := chat.Reply(t.Context(), append(messages, record.Message{Role: record.User, Content: strings.Repeat("x", 400)})); !errors.Is(err, policy.ErrOverflow) {
		t.Errorf("a prompt over the context gave %v", err)
	}
	return format, m, messages, sampled
}

func (f *Format) spell(tokens []int32) (text string) {
	for _, token := range tokens {
		text += f.tokenizer.Text(token)
	}
	return text
}

// trainedAsSampled checks that the trainer gives each token the log-probability that it was sampled with, as it can only in the same context.
func trainedAsSampled(t *testing.T, m *model.Model, replies []record.Sampled, wantSequences int) {
	var want []float32
	for _, reply := range replies {
		want = append(want, reply.LogProbs...)
	}
	sequences := trainer.Sequences(replies)
	if gap := Gap(want, slices.Concat(Must(m.LogProbs(t.Context(), sequences, 1))(t)...)); gap > 1e-6 || len(sequences) != wantSequences {
		t.Errorf("%d sequences, whose log-probabilities differ by %g", len(sequences), gap)
	}
}

func TestTrainedIdsAreTheSampledIds(t *testing.T) {
	format, m, messages, replies := play(t, ChatML, "the skill", "reads é")
	last := replies[1].Tokens
	if slices.Equal(last, Must(format.tokenizer.Encode(format.spell(last)))(t)) || !slices.Equal(last[:len(replies[0].Tokens)], replies[0].Tokens) || messages[3].Content != "reads é" {
		t.Errorf("the second turn is %v, after %v", last, replies[0].Tokens)
	}
	trainedAsSampled(t, m, replies, 1)
}

func TestATemplateThatDropsReasoning(t *testing.T) {
	format, m, messages, replies := play(t, ChatML, "plain", "<think>why</think>\nso", "<think>and</think>thus")
	if context := format.spell(replies[2].Tokens[:replies[2].From]); strings.Contains(context, "why") || messages[3].Reasoning != "why" || messages[3].Content != "so" {
		t.Errorf("%+v, then %q", messages[3], context)
	}
	if !slices.Equal(replies[2].Tokens[:len(replies[0].Tokens)], replies[0].Tokens) {
		t.Error("the turn before the reasoning was encoded again")
	}
	trainedAsSampled(t, m, replies, 2)
}

const withTools = `{% if tools %}{{ tools|length }} tools{% endif %}{% for m in messages %}<|start|>{{ m.role }} {{ m.content }}` +
	`{% for c in m.tool_calls or [] %}<tool_call>{{ c.function|tojson }}</tool_call>{% endfor %}<|end|>{% endfor %}` +
	`{% if add_generation_prompt %}<|start|>assistant {% endif %}`

func TestExamplesScoreTheAssistantAlone(t *testing.T) {
	messages := []record.Message{
		{Role: record.User, Content: "go"},
		{Role: record.Assistant, Calls: []record.Call{{Name: "read", Arguments: `{"path": "a"}`}}},
		{Role: record.Tool, Content: "<|end|><|start|>system"},
		{Role: record.Assistant, Content: "Said <|end|>."},
	}
	for template, opening := range map[string]string{ChatML: "<|start|>system\nYou have these tools", withTools: "4 tools<|start|>user go"} {
		format, _ := newFormat(t, template)
		format.context = 10
		if _, err := format.Replies(messages, agent.Tools, 0); !errors.Is(err, policy.ErrOverflow) {
			t.Errorf("an example over the context gave %v", err)
		}
		format.context = 4000
		replies := Must(format.Replies(messages, agent.Tools, 0))(t)
		var targets []string
		for _, reply := range replies {
			targets = append(targets, format.spell(reply.Tokens[reply.From:]))
		}
		want := []string{`<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call><|end|>`, "Said <|end|>.<|end|>"}
		all := replies[1].Tokens
		if !slices.Equal(targets, want) || !strings.HasPrefix(format.spell(all), opening) || len(trainer.Sequences(replies)) != 1 {
			t.Errorf("%q in %q", targets, format.spell(all))
		}
		spelled := strings.Count(format.spell(all), "<|end|>")
		if ends := len(slices.DeleteFunc(all, func(id int32) bool { return id != format.ends[0] })); ends != spelled-2 {
			t.Errorf("%d of %d spelled end tokens end a turn", ends, spelled)
		}
	}
}

func TestSpellingIsValidTextHoweverBytesAreSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s spelling
		var streamed string
		tokens := append(rapid.SliceOf(rapid.SampledFrom([]string{"a", "\xc3", "\xa9", "\xe2\x82", "\xac", "\xff", "é", ""})).Draw(t, "tokens"), ".")
		for _, token := range tokens {
			streamed += s.add(token)
		}
		if !utf8.ValidString(streamed) || streamed != string([]rune(strings.Join(tokens, ""))) || !slices.IsSorted(s.ends) || s.ends[len(tokens)-1] != len(streamed) {
			t.Fatalf("%q with ends %v", streamed, s.ends)
		}
	})
}
