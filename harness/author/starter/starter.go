// Package starter writes the files that a team begins with: cases for its library, and a CI job that gates on them.
package starter

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"skillslate/results/record"
	"skillslate/tasks/cases"
	"skillslate/tasks/skill"
)

// Where the files go, from the root of a repository.
const (
	CasesFile = "cases.yaml"
	JobFile   = ".github/workflows/skills.yml"
)

// MaxSkills is how many can have their cases, and leave room for those that want none.
const MaxSkills = cases.MaxCases/promptsPerSkill - 1

// Prompts are those of the cases that want one skill.
type Prompts struct {
	Skill string
	Texts []string
}

// Plain has a prompt for each skill, taken from its description, and two that need none.
func Plain(skills []*skill.Skill) (all []Prompts) {
	for _, s := range skills {
		sentence, _, _ := strings.Cut(strings.Join(strings.Fields(s.Description), " "), ". ")
		all = append(all, Prompts{s.ID, []string{sentence}})
	}
	return append(all, Prompts{cases.None, []string{"What is 17 times 23?", "Which is the longest river in Portugal?"}})
}

// What the file says of its prompts.
const (
	PlainOrigin   = "Each prompt is the start of its skill's description, which makes it too easy: put it in a user's words."
	DraftedOrigin = "A model drafted these prompts and chose their skills: read each before you rely on it."
)

const casesHeader = `# %s
#
# prompt: the user's message
# skill:  the one to read, a list of alternatives, or none where reading nothing is right
# name:   optional; how results refer to the case
# files:  optional; a folder with the working directory's contents
# check:  optional; a shell command that succeeds if the task is done. Without it, only the choice is tested

`

// Cases returns the text of a cases file.
func Cases(origin string, all []Prompts) (string, error) {
	type entry struct{ Name, Prompt, Skill string }
	var file struct{ Cases []entry }
	for _, prompts := range all {
		for i, text := range prompts.Texts {
			file.Cases = append(file.Cases, entry{fmt.Sprintf("%s-%d", prompts.Skill, i+1), text, prompts.Skill})
		}
	}
	text := bytes.NewBufferString(fmt.Sprintf(casesHeader, origin))
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := encoder.Encode(file); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}

//go:embed job.yml
var job string

// OwnServer is the flag of a shell command for a model that is not OpenAI's. It stops the command where the variable is unset,
// which would send the key and the skills to OpenAI.
const OwnServer = ` --base-url "${OPENAI_BASE_URL:?set it to the URL of your server}"`

// Job returns a workflow for GitHub Actions. The library's path starts from the repository's root. serverFlag is empty, or [OwnServer].
func Job(library, policy, serverFlag string) (string, error) {
	for _, value := range []string{library, policy} {
		if strings.Contains(value, "${{") {
			return "", fmt.Errorf("%q would be run as an expression in a workflow", value)
		}
	}
	return strings.NewReplacer("<skills>", record.JSON(library), "<policy>", record.JSON(policy), "<server>", serverFlag).Replace(job), nil
}
