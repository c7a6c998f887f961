package main

import (
	"io"
	"testing/fstest"

	"skillslate/harness/agent"
	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/builtin/family"
	"skillslate/trainer/model"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/tokenizer"
)

const (
	vocabulary = 2048
	endToken   = "<|end|>"

	chatTemplate = `{% if tools %}<|tools|>{% endif %}{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{% for call in m.tool_calls or [] %}` +
		`<tool_call>{"name":{{ call.function.name|tojson }},"arguments":{{ call.function.arguments|tojson(separators=(",", ":")) }}}</tool_call>` +
		`{% endfor %}{% if m.role == "assistant" %}` + endToken + `{% endif %}{% endfor %}{% if add_generation_prompt %}<|assistant|>{% endif %}`

	skills = tasks.SkillsRoot + "/"
)

// recipe keeps the text that never varies in whole tokens, which makes a slate five times shorter. No token joins a
// word to the quote before it, so a value is spelled alike in a task and in a command.
var recipe = tokenizer.Recipe{
	Size:    vocabulary,
	Pattern: `[ -]?[A-Za-z]+|[ -]?[0-9]{1,2}|[\s\S]`,
	Special: []string{"<|tools|>", "<|system|>", "<|user|>", "<|assistant|>", "<|tool|>", endToken},
	Added: []string{
		"Do the task.\n<available_skills>\n  <skill>\n    <name>", "</name>\n    <description>", "</description>\n    <location>" + skills,
		"/SKILL.md</location>\n  </skill>\n  <skill>\n    <name>", "/SKILL.md</location>\n  </skill>\n</available_skills>", "\n" + agent.ReadOneInstruction,
		"- ", ": `", "`\n", "`\n- ", which, agent.TerseLastCheck, "Done.",
		`<tool_call>{"name":"read","arguments":{"path":"` + skills, `/SKILL.md"}}</tool_call>`,
		`{"content":"  1\t---\n  2\tname: `, `\n  3\tdescription: \"`, `\"\n  4\t---\n  5\t\n  6\t` + "```" + `bash\n  7\tbash ` + skills,
		"/run.sh '<", ">' '<", `>'\n  8\t` + "```" + `","total_lines":8}`,
		`<tool_call>{"name":"exec","arguments":{"command":"bash ` + skills, "/run.sh '", "' '", `'"}}</tool_call>`,
		`{"exit_code":0,"output":"`, `"}`,
	},
}

// writeBlank saves a model that has a tokenizer and random weights.
func (c *corpus) writeBlank(dir string) error {
	r := family.NewRand(0, "tokenizer")
	vocabularyFile, err := tokenizer.Train(func(yield func(string) bool) {
		for _, p := range c.puzzles[:min(len(c.puzzles), 1500)] {
			for _, m := range p.episode(r, p.system(r, p.siblings, len(p.others), false), nil, "")[:2] {
				if !yield(m.Content) {
					return
				}
			}
		}
	}, recipe)
	if err != nil {
		return err
	}
	config := map[string]any{
		"architectures": []string{"Qwen3ForCausalLM"}, "model_type": "qwen3", "skillslate_suite": builtin.MiniName,
		"vocab_size": vocabulary, "hidden_size": 160, "intermediate_size": 320, "num_hidden_layers": 5,
		"num_attention_heads": 5, "num_key_value_heads": 5, "head_dim": headSize, "attention_bias": true, "tie_word_embeddings": true,
		"max_position_embeddings": 4096, "rope_theta": 10_000_000,
	}
	files := fstest.MapFS{
		model.ConfigFile:        {Data: []byte(record.JSON(config))},
		"tokenizer.json":        {Data: vocabularyFile},
		"tokenizer_config.json": {Data: []byte(record.JSON(map[string]string{"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": endToken}) + "\n")},
		"chat_template.jinja":   {Data: []byte(chatTemplate)},
	}
	source, err := model.Open(model.Folder{FS: files, ID: dir}, nil)
	if err != nil {
		return err
	}
	blank, err := source.Load(kernels.Reference{}, model.Options{Random: true})
	if err != nil {
		return err
	}
	wireHeads(blank)
	return store.WriteDir(dir, func(create store.Create) error { return blank.Save(safetensors.F32, create) })
}

// writeLessons writes a file of so many lessons.
func writeLessons(create store.Create, name string, count int, draw func(*family.Rand) lesson) error {
	return create(name, func(w io.Writer) (err error) {
		r := family.NewRand(0, name)
		for i := 0; err == nil && i < count; i++ {
			_, err = io.WriteString(w, record.JSON(draw(r))+"\n")
		}
		return err
	})
}
