package feedback

import (
	_ "embed" // for the initial skill
	"fmt"
	"strings"

	"skillslate/tasks/skill"
)

//go:embed initial.md
var initialSkill string

const maxSkillBytes = 4 << 20

// A Skill is a file of instructions. Edits reach its body, and never the front matter that it may have.
type Skill struct {
	front, Body string
	saved       []byte
}

// LoadSkill reads a SKILL.md or a plain text. With no path it returns a short skill that predicts feedback.
func LoadSkill(path string) (_ Skill, err error) {
	saved := []byte(initialSkill)
	if path != "" {
		saved, err = skill.ReadBytes(path, maxSkillBytes)
	}
	var parsed *skill.Skill
	if err == nil {
		parsed, err = skill.Parse("skill", saved)
	}
	if err != nil {
		return Skill{}, fmt.Errorf("%s: %w", path, err)
	}
	body := strings.TrimLeft(parsed.Body, "\n")
	front, found := strings.CutSuffix(parsed.Text, body)
	if !found || blank(body) {
		return Skill{}, fmt.Errorf("%s: it needs instructions, below any front matter between --- lines", path)
	}
	return Skill{front, body, saved}, nil
}

// File is the whole file, with this body.
func (s Skill) File(body string) string { return s.front + body }
