package family

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// A wording writes one task's prompt and skills. It keeps its first failure.
type wording struct {
	*Family
	order  Order
	values map[string]Value
	err    error
}

var templates sync.Map // parsed, by text

func (w *wording) render(text string, data map[string]string) string {
	cached, ok := templates.Load(text)
	if !ok {
		parsed, err := template.New(w.Name).Option("missingkey=error").Parse(strings.TrimSpace(text))
		if err != nil {
			w.err = cmp.Or(w.err, err)
			return ""
		}
		cached, _ = templates.LoadOrStore(text, parsed)
	}
	var out strings.Builder
	w.err = cmp.Or(w.err, cached.(*template.Template).Execute(&out, data))
	return strings.TrimSpace(out.String())
}

// phrases words each stated option of a choice: by the name of its knob, and all in one line after the family's name.
func (w *wording) phrases(c choice, word func(Option) string) (byKnob map[string]string, line string) {
	byKnob, line = map[string]string{}, strings.ReplaceAll(w.Name, "-", " ")+":"
	for i, knob := range w.knobs() {
		if knob.stated() {
			byKnob[Faults[i]] = word(knob[c[i]])
			line += " " + byKnob[Faults[i]]
		}
	}
	return byKnob, line
}

func (w *wording) prompt(oracle choice) string {
	r, inputs := w.order.stream("prompt"), strings.Join(w.inputLines(), "\n")
	if w.order.Terse {
		// As in the full wording, one knob in three is asked for in the description's own word.
		// The request comes last, where a very small model can still see it as it chooses.
		_, request := w.phrases(oracle, func(o Option) string { return Pick(r, o.Key, o.Alias, o.Alias) })
		return inputs + "\n" + request
	}
	asks, _ := w.phrases(oracle, func(o Option) string { return Pick(r, o.Asks...) })
	return w.render(Pick(r, w.Ask...), asks) + "\n\n" + inputs
}

func (w *wording) inputLines() (lines []string) {
	for _, input := range w.Inputs {
		value, given := w.values[input.Name]
		if !given || value.Is == "" || strings.ContainsAny(value.Is, "'`\n") {
			w.err = cmp.Or(w.err, errors.New("no usable value for the input "+input.Name))
		}
		if w.order.Level == Easy || value.Clue == "" {
			lines = append(lines, fmt.Sprintf("- %s: `%s`", input.Name, value.Is))
		} else {
			lines = append(lines, fmt.Sprintf("- %s: %s", input.Name, value.Clue))
		}
	}
	return lines
}

// assignments sets each input's shell variable.
func (w *wording) assignments(value func(name string) string) string {
	var lines []string
	for _, input := range w.Inputs {
		lines = append(lines, input.Name+"="+value(input.Name))
	}
	return strings.Join(lines, "\n")
}

// steps returns a variant's steps, and all their commands.
func (w *wording) steps(v Variant) (steps []Step, commands string) {
	var script strings.Builder
	for _, step := range w.Steps {
		// A step whose text comes out empty is not one of this variant's.
		if step = (Step{w.render(step.Text, v), w.render(step.Script, v)}); step.Text != "" {
			steps = append(steps, step)
			script.WriteString("\n" + step.Script)
		}
	}
	return steps, script.String()
}

func (w *wording) entry(name string, c choice) tasks.Entry {
	v := w.variant(c)
	steps, script := w.steps(v)
	entry := tasks.Entry{Script: w.assignments(func(name string) string { return sandbox.Quote(w.values[name].Is) }) + script}
	if w.order.Terse {
		entry.Skill = w.terseSkill(name, c, script)
	} else {
		says, _ := w.phrases(c, func(o Option) string { return o.Says })
		entry.Skill = skill.New(name, w.render(w.Describe, says), w.body(v, steps), nil)
	}
	return entry
}

func (w *wording) body(v Variant, steps []Step) string {
	var body strings.Builder
	commands := func(script string) {
		if script != "" && w.order.Level != Hard {
			fmt.Fprintf(&body, "\n```bash\n%s\n```\n", script)
		}
	}
	fmt.Fprintf(&body, "# %s\n\n## Inputs\n\n", w.render(w.Title, v))
	for _, input := range w.Inputs {
		fmt.Fprintf(&body, "- %s: %s\n", input.Name, input.About)
	}
	commands(w.assignments(func(name string) string { return "'<" + name + ">'" }))
	for i, step := range steps {
		fmt.Fprintf(&body, "\n## Step %d\n\n%s\n", i+1, step.Text)
		commands(step.Script)
	}
	return body.String()
}

// terseSkill keeps its steps in a script, so that a very small model has one line to copy.
func (w *wording) terseSkill(name string, c choice, steps string) *skill.Skill {
	var inputs []string
	script := w.assignments(func(input string) string {
		inputs = append(inputs, input)
		return fmt.Sprintf("$%d", len(inputs))
	})
	_, description := w.phrases(c, func(o Option) string { return o.Key })
	return TerseSkill(name, description, inputs, sandbox.Tree{"run.sh": {Data: script + steps + "\n", Mode: 0o755}})
}

// TerseSkill returns a skill whose text is one call of its script, with a blank for each input.
func TerseSkill(name, description string, inputs []string, files sandbox.Tree) *skill.Skill {
	call := "bash " + tasks.SkillDir(name) + "/run.sh"
	for _, input := range inputs {
		call += " '<" + input + ">'"
	}
	return skill.New(name, description, "```bash\n"+call+"\n```\n", files)
}
