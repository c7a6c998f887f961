package agent

import (
	"bytes"
	"testing"

	"skillslate/harness/render"
	"skillslate/results/record"
	"skillslate/tasks"
)

func TestFold(t *testing.T) {
	turn := func(reply record.Message, result string) []record.Message {
		reply.Role, reply.Content, reply.Calls[0].ID = record.Assistant, "Hm. <compression>2</compression>", "c"
		return []record.Message{reply, {Role: record.Tool, CallID: "c", Content: result}}
	}
	messages := []record.Message{{Role: record.System, Content: "Rules."}, {Role: record.User, Content: "The task."}}
	messages = append(messages, turn(exec("cat SKILL.md"), `{"exit_code":0,"output":"Use search.\n"}`)...)
	messages = append(messages, turn(exec("search blue whale"), `{"exit_code":1,"output":"No match.\n"}`)...)
	messages = append(messages, record.Message{Role: record.Assistant, Content: "Done. <compression>4</compression>"}, record.Message{Role: record.User, Content: lastCheck})
	messages = append(messages, turn(call("read", `{"path":"a"}`), `{"content":"1\tx\n","total_lines":1}`)...)

	for family, want := range map[string]*record.Image{
		"data": render.Small.Image("[Action]: cat SKILL.md\n[Observation]: (the skill's text is in the message) [Action]: search blue whale\n"+
			"[Observation]: No match.\n{\"exit_code\":1} [Action]: Done.\n[Observation]: "+lastCheck+` [Action]: read {"path":"a"}`, 2),
		"search": render.Large.Image("[Action]: cat SKILL.md\n<information>(the skill's text is in the message)</information>\n<search>blue whale</search>\n"+
			"<information>No match.\n{\"exit_code\":1}</information>\n[Action]: Done.\n<information>"+lastCheck+"</information>\n"+`[Action]: read {"path":"a"}`, 2),
	} {
		folded := Fold(&tasks.Task{Family: family}, messages)
		if got := folded[1].Content; got != "The task.\n\nFrom cat SKILL.md:\nUse search.\n\n[Observation]: 1\tx\n{\"total_lines\":1}" {
			t.Errorf("%s: the text is %q", family, got)
		}
		if got := folded[1].Image; !bytes.Equal(got.PNG, want.PNG) {
			t.Errorf("%s: another image, of %dx%d", family, got.Width, got.Height)
		}
	}
}
