package family

import (
	"fmt"
	"maps"
	"strings"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// ToolsDir is the folder of a terse house's scripts, in the working directory.
const ToolsDir = "tools"

// A House is a family whose knobs are set once and for all, so that one skill serves every task of it.
//
// A terse skill elsewhere keeps its procedure in a script, which no model could learn by heart. Here the script is
// the task's, and takes the hidden knobs as arguments. Only the skill tells which are the house's.
type House struct {
	Skill *skill.Skill

	family *Family
	choice choice
	terse  bool
	tools  sandbox.Tree
}

// House sets the family's knobs from a seed.
func (f *Family) House(seed uint64, terse bool) (*House, error) {
	h, r := &House{family: f, terse: terse}, NewRand(seed, f.Name+"/house")
	for i, knob := range f.knobs() {
		h.choice[i] = r.IntN(len(knob))
	}
	w := &wording{Family: f, order: Order{Level: Easy, Terse: terse}}
	if h.Skill = w.entry(f.Name, h.choice).Skill; terse {
		call := h.call(func(input string) string { return "<" + input + ">" })
		h.Skill, h.tools = skill.New(f.Name, h.Skill.Description, "```bash\n"+call+"\n```\n", nil), h.writeTools(w)
	}
	if w.err != nil {
		return nil, fmt.Errorf("family %s: %w", f.Name, w.err)
	}
	return h, nil
}

// Task makes an instance, whose slate is the house's skill. The skill has its commands, so the level may not be [Hard].
func (h *House) Task(order Order) (*tasks.Task, error) {
	if order.Terse = h.terse; h.terse {
		order.Level = Easy
	}
	world := h.family.Generate(order.stream("world"), h.family.variant(h.choice))
	task, err := h.family.taskIn(world, order, []choice{h.choice})
	if err != nil {
		return nil, err
	}
	if h.terse {
		task.Solution, task.Files = h.call(func(input string) string { return world.Values[input].Is }), maps.Clone(h.tools)
		maps.Copy(task.Files, world.Files)
	}
	task.Slate.Entries = []tasks.Entry{{Skill: h.Skill, Category: record.Oracle, Script: task.Solution}}
	return task, nil
}

func (h *House) toolPath(name string) string {
	return ToolsDir + "/" + h.family.Name + "/" + name + ".sh"
}

// call runs the tool with the inputs, and then the house's rules.
func (h *House) call(value func(input string) string) string {
	var arguments []string
	for _, input := range h.family.Inputs {
		arguments = append(arguments, value(input.Name))
	}
	return "bash " + h.toolPath("run") + " '" + strings.Join(append(arguments, h.family.hiddenKeys(h.choice)...), "' '") + "'"
}

// writeTools has a script for every setting of the hidden knobs, so that none stands out, and one that picks among them.
func (h *House) writeTools(w *wording) sandbox.Tree {
	tools := sandbox.Tree{}
	for _, c := range h.family.hiddenSettings(h.choice) {
		_, script := w.steps(h.family.variant(c))
		tools[h.toolPath(strings.Join(h.family.hiddenKeys(c), "-"))] = sandbox.File{Data: strings.TrimSpace(script) + "\n"}
	}
	position := 0
	next := func(string) string {
		position++
		return fmt.Sprintf("${%d}", position)
	}
	inputs, rules := w.assignments(next), h.family.hiddenKeys(h.choice)
	for i := range rules {
		rules[i] = next("")
	}
	tools[h.toolPath("run")] = sandbox.File{Data: inputs + "\n. \"" + h.toolPath(strings.Join(rules, "-")) + "\"\n", Mode: 0o755}
	return tools
}

func (f *Family) hiddenKeys(c choice) (keys []string) {
	for i, knob := range f.knobs() {
		if !knob.stated() {
			keys = append(keys, knob[c[i]].Key)
		}
	}
	return keys
}

// hiddenSettings returns every choice that has the stated part of this one.
func (f *Family) hiddenSettings(of choice) []choice {
	all := []choice{f.statedPart(of)}
	for i, knob := range f.knobs() {
		if knob.stated() {
			continue
		}
		for _, c := range all {
			for c[i] = 1; c[i] < len(knob); c[i]++ {
				all = append(all, c)
			}
		}
	}
	return all
}
