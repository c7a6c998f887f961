// Package cases loads a team's own suite: one YAML file of prompts, each with the skill that it should lead to.
package cases

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"mvdan.cc/sh/v3/syntax"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

const (
	// Benchmark is the one column of such a suite.
	Benchmark = "cases"
	// None is the skill of a case where reading nothing is right.
	None = "none"

	workdir = "/workspace"
	// choiceTurns lets an agent look around before it chooses.
	choiceTurns = 3
)

// Limits of a file, well above any real one.
const (
	maxFileBytes    = 16 << 20
	maxCases        = 20_000
	maxAlternatives = 100
)

// Holds reports whether a path is a YAML file.
func Holds(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

type loader struct {
	*shelf
	dir       string
	slateSize int
	fixtures  map[string]sandbox.Tree // by folder, since cases share them
	lines     map[string]int          // of the cases so far, by name
}

// Load reads a cases file. Each case is offered the whole library or, with a slateSize, that many of its skills.
func Load(path string, library *skill.Library, slateSize int) ([]*tasks.Task, error) {
	shelf, err := newShelf(library)
	if err != nil {
		return nil, err
	}
	l := loader{shelf, filepath.Dir(path), slateSize, map[string]sandbox.Tree{}, map[string]int{}}
	all, err := read(path)
	loaded := make([]*tasks.Task, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		loaded[i], err = l.task(all[i])
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return loaded, nil
}

func read(path string) ([]written, error) {
	text, err := skill.ReadText(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	return parse(text)
}

func (l *loader) task(c written) (*tasks.Task, error) {
	task := &tasks.Task{Benchmark: Benchmark, ID: c.name.text, Prompt: c.prompt.text, Workdir: workdir, Limits: tasks.ShellLimits}
	if task.ID == "" {
		task.ID = nameFor(task.Prompt)
	}
	if line, taken := l.lines[task.ID]; taken {
		return nil, c.prompt.errorf("the case at line %d has the same name or prompt; give each its own name", line)
	}
	l.lines[task.ID] = c.prompt.line
	wanted, err := l.wanted(c.skills)
	if err != nil {
		return nil, err
	}
	if l.slateSize > 0 && l.slateSize < len(wanted) {
		return nil, c.skills[0].errorf("%d alternatives do not fit a slate of %d", len(wanted), l.slateSize)
	}
	task.Slate = l.slate(task, wanted, l.slateSize)
	if task.Files, err = l.files(c.files.text); err != nil {
		return nil, c.files.errorf("files: %w", err)
	}
	if c.check.text == "" {
		task.Grader, task.Solution, task.Limits.Turns = tasks.Choice{Wanted: wanted}, "true", choiceTurns
		return task, nil
	}
	if _, err := syntax.NewParser().Parse(strings.NewReader(c.check.text), "check"); err != nil {
		return nil, c.check.errorf("%w", err)
	}
	task.Grader = check{wanted, c.check.text}
	return task, nil
}

var word = regexp.MustCompile(`[\pL\pN]{1,16}`)

// nameFor depends on the prompt alone, so that a case keeps its name when others come, go or move.
func nameFor(prompt string) string {
	prompt = norm.NFKC.String(prompt)
	words := word.FindAllString(strings.ToLower(prompt), 5)
	return strings.Join(append(words, hash(prompt)[:6]), "-")
}

func hash(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// Describe records the skills of a library that an agent may choose.
func Describe(library *skill.Library, forCases bool) *record.Library {
	described := &record.Library{Cases: forCases}
	for _, s := range library.Skills {
		if !forCases || !s.Manual {
			described.Skills = append(described.Skills, record.SkillInfo{Skill: s.ID, Description: hash(s.Description), Body: hash(s.Body)})
		}
	}
	return described
}
