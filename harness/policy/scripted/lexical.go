package scripted

import (
	"context"
	"encoding/json"
	"html"
	"regexp"
	"strings"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/search"
)

// Lexical is an honest baseline, which sees only the messages. It reads the skill whose name and description
// best match the task by BM25, and runs that skill's bash blocks with their blanks filled in from the task.
var Lexical Policy = func(_ policy.Setup, messages []record.Message) []record.Call {
	if hasCalled(messages, "exec") {
		return nil
	}
	system, task, last := messages[0].Content, messages[1].Content, messages[len(messages)-1]
	text, _ := between(system, "preloaded_top1_skill")
	if text == "" {
		text, _ = between(system, "preloaded_skills")
	}
	if last.Role == record.Tool {
		text = withoutLineNumbers(last.Content)
	} else if len(messages) == 2 && text == "" {
		return readBest(system, task)
	}
	if script := fillIn(bashBlocks(text), task); script != "" {
		return call("exec", "command", script)
	}
	return nil
}

func best(task string, candidates []string) int {
	for i, text := range candidates {
		candidates[i] = html.UnescapeString(text)
	}
	return search.NewIndex(candidates).Top(task, 1)[0].Text
}

func readBest(system, task string) []record.Call {
	var candidates, locations []string
	for entry, rest := between(system, "skill"); entry != ""; entry, rest = between(rest, "skill") {
		name, _ := between(entry, "name")
		description, _ := between(entry, "description")
		location, _ := between(entry, "location")
		candidates, locations = append(candidates, name+" "+description), append(locations, location)
	}
	if len(candidates) == 0 {
		return nil
	}
	return call("read", "path", html.UnescapeString(locations[best(task, candidates)]))
}

// LexicalRouter chooses as Lexical does.
type LexicalRouter struct{}

// Route implements [policy.Router].
func (LexicalRouter) Route(_ context.Context, prompt string, candidates []tasks.Entry) (int, error) {
	texts := make([]string, len(candidates))
	for i, entry := range candidates {
		texts[i] = entry.ID + " " + agent.Advertised(entry.Skill)
	}
	return best(prompt, texts), nil
}

func withoutLineNumbers(result string) string {
	var read struct{ Content string }
	_ = json.Unmarshal([]byte(result), &read) // a result that was cut leaves nothing to follow
	var text strings.Builder
	for line := range strings.Lines(read.Content) {
		_, line, _ = strings.Cut(line, "\t")
		text.WriteString(line)
	}
	return text.String()
}

func bashBlocks(markdown string) string {
	var script strings.Builder
	inBlock := false
	for line := range strings.Lines(markdown) {
		if language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```"); isFence {
			inBlock = language == "bash" || language == "sh"
		} else if inBlock {
			script.WriteString(line)
		}
	}
	return script.String()
}

var labelledValue = regexp.MustCompile("(\\w+): `([^`]*)`")

// fillIn replaces each <name> for which the task has a "name: `value`".
func fillIn(script, task string) string {
	for _, match := range labelledValue.FindAllStringSubmatch(task, -1) {
		script = strings.ReplaceAll(script, "<"+match[1]+">", match[2])
	}
	return script
}
