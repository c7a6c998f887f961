package spans

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/trainer/credit"
	"skillslate/trainer/model/modeltest"
	"skillslate/trainer/shipped"
)

func finder(t testing.TB) Finder {
	folder, _ := shipped.Folder(shipped.Start)
	return modeltest.Must(NewFinder(folder.FS))(t)
}

var offers = []offer{
	{Offer: record.Offer{Skill: "pdf", Category: record.Oracle}}, {Offer: record.Offer{Skill: "pdf-forms", Category: record.Misleading}},
	{record.Offer{Skill: "Word Tools", Category: record.Relevant}, "docx"},
}

// line encodes texts that are in turn given and generated.
func (f Finder) line(texts ...string) (line string, ids []int32) {
	var mask []int
	for i, text := range texts {
		own, _ := f.tokenizer.Encode(text + strings.Repeat("<|end|>", i%2))
		ids, mask = append(ids, own...), append(mask, slices.Repeat([]int{i % 2}, len(own))...)
	}
	return record.JSON(map[string]any{"group": 1, "reward": 1, "token_ids": ids, "loss_mask": mask, "slate": offers}), ids
}

func (f Finder) read(text string) ([]credit.Rollout, error) {
	method, _ := credit.MethodNamed("skillgate-abstain")
	return method.ReadBatch(strings.NewReader(text), f.Find)
}

func run(command string) string {
	return "<tool_call>\n<function=exec>\n<parameter=command>\n" + command + "\n</parameter>\n</function>\n</tool_call>"
}

func TestReadsAreFoundAsAnEpisodeWouldCountThem(t *testing.T) {
	f, open := finder(t), run("cat /skills/pdf/SKILL.md")
	for want, texts := range map[string][]string{
		"one: [oracle pdf]":                      {"Go", "Ünï " + open},
		"json: [misleading pdf-forms]":           {"", `<tool_call>{"name": "read", "arguments": {"path": "\/lib\/pdf-forms\/SKILL.md"}}</tool_call>`},
		"two: [oracle pdf misleading pdf-forms]": {"", run("cat ./pdf/SKILL.md ./pdf-forms/SKILL.md")},
		"its script: [oracle pdf]":               {"", open, "name: pdf", run("sh /skills/pdf/run.sh"), "name: pdf"},
		"a further page: [oracle pdf]":           {"", open, "name: pdf", open, "more"},
		"again: [oracle pdf oracle pdf]":         {"", open, "name: pdf", open, `2\tname: pdf\n`},
		"no skill's: []":                         {"", run("ls /work/pdf/ /skills/other/SKILL.md") + " /skills/pdf/SKILL.md"},
		"its folder given: [relevant docx]":      {"", run("cat /skills/docx/SKILL.md")},
		"its folder found: [oracle v2]":          {"", run("cat /skills/v2/SKILL.md"), "name: pdf", run("sh /skills/v2/run.sh")},
		"a slip beside a read: [oracle pdf]":     {"", run("cat /skills/pfd/SKILL.md /skills/pdf/SKILL.md"), "name: pdf"},
		"outside the slate: []":                  {"", run("cat /skills/v2/SKILL.md"), "name: other"},
		"given: []":                              {open, "No."},
		"thought: []":                            {"", "<think>" + open + "</think>No."},
		"opened by the prompt: []":               {"<think>\n", open + "</think>No."},
		"with the prompt left out: []":           {"", open + "</think>No."},
	} {
		line, ids := f.line(texts...)
		var got []string
		for _, read := range modeltest.Must(f.read(line))(t)[0].Reads {
			got = append(got, string(read.Category), f.spell(ids[read.Identity[0]:read.Identity[1]]).Text)
			if call := f.spell(ids[read.Call[0]:read.Call[1]]).Text; !strings.HasPrefix(call, "<tool_call>") || !strings.HasSuffix(call, "</tool_call>") {
				t.Errorf("%s: the call is %q", want, call)
			}
		}
		if !strings.HasSuffix(want, fmt.Sprint(got)) {
			t.Errorf("%s: got %v", want, got)
		}
	}
}

const short = `{"group": 1, "reward": 1, "token_ids": [5,6], "loss_mask": [0,1], "slate": [{"skill": "pdf", "category": "oracle"}]}`

func TestBadLinesAreNamed(t *testing.T) {
	f := finder(t)
	for _, test := range []struct{ old, new, want string }{
		{`[5,6]`, `[5]`, "1 ids and loss_mask 2"}, {`[5,6]`, `[5,-100]`, "the id -100"}, {`[5,6]`, `[5,150000]`, "is it the model's?"},
		{`[0,1]`, `[2,1]`, "a 0 or a 1"}, {`"slate"`, `"skills"`, "slate is missing"}, {`"oracle"`, `"gold"`, `category "gold"`},
		{`"skill"`, `"name"`, "has no name"}, {`"pdf"`, `"PDF Tools"`, "its folder's name"}, {`"group"`, `"reads": [], "group"`, "no reads"},
	} {
		_, err := f.read("\ufeff" + short + "\r\n\r\n" + strings.Replace(short, test.old, test.new, 1))
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%v, want %q", err, test.want)
		}
	}
}

// Whatever a model writes, its spans must pass the credit's own check.
func FuzzFind(f *testing.F) {
	found := finder(f)
	f.Add(run("cat /skills/pdf/SKILL.md"), "name: pdf", `<tool_call>{"name":"read","arguments":{"path":"/root/.claude/skills/pdf/SKILL.md"}}</tool_call>`)
	f.Fuzz(func(t *testing.T, first, result, second string) {
		line, _ := found.line("", first, result, second)
		if _, err := found.read(line); err != nil {
			t.Error(err)
		}
	})
}
