package slates

import (
	"cmp"
	"fmt"
	"strings"

	"skillslate/harness/policy/endpoint"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// A fault is the one thing that a misleading skill gets wrong. The names are those of the built-in suite.
type fault struct{ name, about string }

var faults = [tasks.PerCategory]fault{
	{"command", "it uses the wrong command, tool or API"},
	{"output", "it reads or writes the wrong path, or gives its result in the wrong form"},
	{"order", "it does the steps in the wrong order, or leaves out a validation that the result depends on"},
	{"rule", "it uses the wrong parameter, threshold or rule"},
	{"scope", "it serves a nearby goal, or covers too much or too little"},
}

const oracleInstruction = `You write a skill: a SKILL.md that an agent opens before it starts a task.
Write the one skill that would help most with the task below. Give the procedure, the exact commands, paths and formats, the mistakes to avoid, and how to check the result. Use whatever else you are shown to get these right.

- Write for this kind of task. Do not name the task, state its answer or copy its solution.
- The skill stands alone: it has no other files.
- The description says in one or two sentences, under 300 characters, what the skill does and when to use it.`

const misleadingInstruction = `You help to build a test of whether an agent picks the right skill, a SKILL.md, from several that look alike.
You are shown a task and the right skill for it. Write a sibling of that skill with one fault, so that an agent that follows it fails the task.

The fault: %s.

- Write with the same confidence, layout and length as the right skill. Never hint that anything is wrong, and never mention the right skill or this test.
- Give it a new name of the same shape as the right skill's, but not one that contains that name.
- Word the description anew, at about the same length. It must sound as apt at a glance, yet let a careful reader of the task see that it is not the right one.`

const replyFormat = `

Reply with one JSON object and nothing else: {"name": "lower-case-words-with-hyphens", "description": "...", "body": "Markdown, without front matter"}`

// materialChars bounds each piece of material but the oracle, which a sibling has to match in length.
const materialChars = 12_000

// A brief is what the writer is told to do, and what it has to go by.
type brief struct{ instruction, material string }

func element(tag, text string) string {
	return fmt.Sprintf("<%s>\n%s\n</%[1]s>\n", tag, strings.TrimSpace(text))
}

// excerpt is an element with both ends of a long text, or nothing for none.
func excerpt(tag, text string) string {
	if chars := []rune(text); len(chars) > materialChars {
		text = string(chars[:materialChars/2]) + "\n[...]\n" + string(chars[len(chars)-materialChars/2:])
	}
	if text == "" {
		return ""
	}
	return element(tag, text)
}

func solution(task *tasks.Task) string { return cmp.Or(task.SolutionText, task.Solution) }

func taskMaterial(task *tasks.Task) string {
	return element("task", endpoint.Query(task.Prompt)) + excerpt("environment", task.Notes)
}

func (w *Writer) oracleBrief(task *tasks.Task, own []*skill.Skill) (brief, error) {
	material := taskMaterial(task) + excerpt("solution", solution(task))
	for _, s := range own {
		material += excerpt("skill_that_came_with_the_task", s.Text)
	}
	attempts, err := w.Attempts.material(task)
	return brief{oracleInstruction, material + attempts}, err
}

func misleadingBrief(task *tasks.Task, oracle tasks.Entry, siblings []tasks.Entry, f fault) brief {
	var summaries strings.Builder
	for _, sibling := range siblings {
		summaries.WriteString(sibling.Summary() + "\n")
	}
	return brief{
		fmt.Sprintf(misleadingInstruction, f.about),
		taskMaterial(task) + element("right_skill", oracle.Text) + excerpt("siblings_to_differ_from", summaries.String()),
	}
}

// after adds what was wrong with the last reply, if there was one.
func (b brief) after(last reply, problems []string) brief {
	if problems != nil {
		b.material += excerpt("your_last_reply", last.Text) + element("why_it_was_refused", strings.Join(problems, "\n"))
	}
	return b
}
