package trials

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/evolve"
	"skillslate/results/record"
)

// How many characters the optimiser is shown of each thing.
const (
	bodyChars    = 2000
	messageChars = 600
	traceChars   = 8000
)

// purpose tells the optimiser what the text is for.
func (s Subject) purpose() string {
	if s.Field == Body {
		return fmt.Sprintf("The text is the body of an agent's skill, %s, whose description is %s. "+
			"The agent has the text in its prompt, and follows it to do a task. A failure is a task that it did not get right, with what it did. "+
			"Make the instructions such that it succeeds on tasks of that kind.", s.Skill.ID, record.JSON(s.Skill.Description))
	}
	cut := ""
	if !s.Skill.Uncut {
		cut = " It sees only the first few lines of a long description."
	}
	return fmt.Sprintf("The text is the description of an agent's skill, %s. The agent sees the names and descriptions of all its skills, "+
		"and chooses which to read for a user's prompt.%s Make it read this skill for the prompts that the skill is for, and for no others: "+
		"a description that attracts other prompts is rejected. Keep it true to the skill's body, which is %s.",
		s.Skill.ID, cut, record.JSON(evolve.Clip(strings.TrimSpace(s.Skill.Body), bodyChars)))
}

// mistake tells of a wrong choice, with the descriptions that the skill's own has to be told from.
func (s Subject) mistake(c Case, choice record.Choice) string {
	verdict, label, others := "This skill should have been read, and was not.", "Read instead", choice.Read
	switch {
	case choice.Unmade:
		return "A limit stopped the agent before it had chosen."
	case !c.Wants:
		verdict, label, others = "This skill was read, and should not have been.", "The right one", choice.Wanted
	}
	lines := []string{verdict}
	for _, entry := range c.Slate.Entries {
		if slices.Contains(others, entry.ID) {
			lines = append(lines, fmt.Sprintf("%s: %s, described as %s", label, entry.ID, record.JSON(entry.Description)))
		}
	}
	if others == nil {
		lines = append(lines, label+": no skill")
	}
	return strings.Join(lines, "\n")
}

// actions is what the agent did and saw. It leaves out the verifier's reason, which may quote the expected answer.
func actions(trial record.Trial) string {
	var out strings.Builder
	quote := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "%s: %s\n", label, record.JSON(evolve.Clip(text, messageChars)))
		}
	}
	for _, message := range trial.Messages {
		switch message.Role {
		case record.Assistant:
			quote("The agent", message.Prose())
			for _, call := range message.Calls {
				quote("Call", call.Name+" "+call.Arguments)
			}
		case record.Tool:
			quote("Output", message.Content)
		}
	}
	fmt.Fprintf(&out, "The task failed. How the episode ended: %s.", trial.Stop)
	return evolve.Clip(out.String(), traceChars)
}
