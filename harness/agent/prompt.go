package agent

import (
	"slices"
	"strings"
	"unicode/utf8"

	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// A Prompt is a system prompt. {{workdir}}, {{notes}} and {{skills}} in it stand for the task's directory,
// what the task says of its machine, and the skills section. The last two go at the end if they have no place.
type Prompt string

// The prompts that come with the harness. None sets a number of reads, so that "read one" is a real contrast.
const (
	DefaultPrompt Prompt = `You are an agent at work on a Linux machine. Carry out the user's task with your tools. ` +
		`Nobody can answer questions, and only the state that you leave behind counts. When the task is done, reply without calling a tool.

The working directory is {{workdir}}. The shell is bash, with the usual GNU tools, awk, jq, sqlite3 and curl; there is no Python and no internet.

` + promptEnd
	// ContainerPrompt is for tasks in outside formats. It claims nothing of their machines, and allows that replies are graded.
	ContainerPrompt Prompt = `You are an agent at work on a Linux machine. Carry out the user's task with your tools. ` +
		`Nobody can answer questions. When the task is done, reply without calling a tool, and give any answer that it asks for.

The working directory is {{workdir}}.

` + promptEnd
	TersePrompt Prompt = "Do the task.\n{{skills}}"
)

const promptEnd = `{{notes}}

Skills are written procedures, and may hold rules that a task does not repeat. Look through the descriptions of any listed below. ` +
	`To use one, read the file at its location and follow it; its relative paths start from its folder.

{{skills}}`

const (
	// ReadOneInstruction follows the skills under the read-one condition.
	ReadOneInstruction = "<skill_selection_instruction>\nRead only the one skill that is most relevant to the task, " +
		"and no other. Then do the task.\n</skill_selection_instruction>"
	lastCheck = "Check once more that the task is complete. If anything is left, go on; if not, say that you are done."
	// TerseLastCheck is what a terse episode asks of an agent that made no call.
	TerseLastCheck = "Done?"

	maxDescriptionChars = 300
)

// An Offer is the skills that an episode has, and how they are put to the agent.
type Offer struct {
	Skills  []tasks.Entry // in the order shown
	ReadOne bool          // the prompt asks for one read
	Preload bool          // the one skill's text is in the prompt

	bodies bool // all are preloaded: see [Bodies]
}

// Location is where an agent finds a skill.
func Location(s *skill.Skill) string { return tasks.SkillDir(s.ID) + "/" + skill.FileName }

// The protocol's escapes, which differ from package html's in both quotes.
var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;")

// Advertised is a description as an agent or a router is shown it.
func Advertised(s *skill.Skill) string {
	text := strings.ReplaceAll(s.Description, "\n", " ")
	if !s.Uncut && utf8.RuneCountInString(text) > maxDescriptionChars {
		text = strings.TrimRight(firstChars(text, maxDescriptionChars-3), " \t") + "..."
	}
	return escaper.Replace(text)
}

func (o Offer) section() string {
	if len(o.Skills) == 0 {
		return ""
	} else if o.bodies {
		return o.bodiesSection()
	}
	var out strings.Builder
	element := func(indent, tag, text string) { out.WriteString(indent + "<" + tag + ">" + text + "</" + tag + ">\n") }
	if o.Preload {
		s := o.Skills[0].Skill
		out.WriteString("<preloaded_top1_skill>\n")
		element("  ", "name", escaper.Replace(s.ID))
		element("  ", "location", escaper.Replace(Location(s)))
		element("  ", "truncated", "false")
		return out.String() + s.Text + "\n</preloaded_top1_skill>"
	}
	out.WriteString("<available_skills>\n")
	for _, entry := range o.Skills {
		out.WriteString("  <skill>\n")
		element("    ", "name", escaper.Replace(entry.ID))
		element("    ", "description", Advertised(entry.Skill))
		element("    ", "location", escaper.Replace(Location(entry.Skill)))
		out.WriteString("  </skill>\n")
	}
	out.WriteString("</available_skills>")
	if o.ReadOne {
		out.WriteString("\n" + ReadOneInstruction)
	}
	return out.String()
}

// mounted is the skills that the sandbox has. A preloaded one is there only if its steps need its other files.
func (o Offer) mounted() []tasks.Entry {
	if o.bodies {
		return slices.DeleteFunc(slices.Clone(o.Skills), isOneFile)
	} else if o.Preload && isOneFile(o.Skills[0]) {
		return nil
	}
	return o.Skills
}

// Render returns the system message for a task.
func (p Prompt) Render(task *tasks.Task, offer Offer) string {
	if task.Frame != nil {
		return framed(task.Frame, offer)
	}
	text := string(p)
	for _, slot := range []string{"{{notes}}", "{{skills}}"} {
		if !strings.Contains(text, slot) {
			text = strings.TrimSpace(text) + "\n\n" + slot
		}
	}
	if task.Notes == "" {
		text = strings.Replace(text, "\n\n{{notes}}", "", 1)
	}
	// In one pass, so that a slot's name in a skill's text stays text.
	filled := strings.NewReplacer("{{workdir}}", task.Workdir, "{{notes}}", task.Notes, "{{skills}}", offer.section()).Replace(text)
	return strings.TrimSpace(filled)
}
