// Package cases loads a team's own suite: one YAML file of prompts, each with the skill that it should lead to.
package cases

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"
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
	MaxCases        = 50_000
	maxAlternatives = 100
	maxOffers       = 10_000_000 // skills in all the slates together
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
	all, err := l.read(path)
	loaded, wanted := make([]*tasks.Task, len(all)), make([][]string, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		if wanted[i], err = l.wanted(all[i].skills); err == nil {
			loaded[i], err = l.task(all[i], wanted[i])
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	iter.ForEachIdx(loaded, func(i int, task **tasks.Task) { (*task).Slate = l.slate(*task, wanted[i], slateSize) })
	return loaded, nil
}

func (l *loader) read(path string) ([]written, error) {
	text, err := skill.ReadText(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	all, err := parse(text)
	if each := min(len(l.places), cmp.Or(l.slateSize, len(l.places))); len(all) > maxOffers/each {
		return nil, fmt.Errorf("%d cases with %d skills each are over the limit of %d in all; offer each case fewer with --slate-size", len(all), each, maxOffers)
	}
	return all, err
}

// task makes all of a case but its slate.
func (l *loader) task(c written, wanted []string) (_ *tasks.Task, err error) {
	task := &tasks.Task{Benchmark: Benchmark, ID: c.name.text, Prompt: c.prompt.text, Workdir: workdir, Limits: tasks.ShellLimits}
	if task.ID == "" {
		task.ID = nameFor(task.Prompt)
	}
	if line, taken := l.lines[task.ID]; taken {
		return nil, c.prompt.errorf("the case at line %d has the same name or prompt; give each its own name", line)
	}
	l.lines[task.ID] = c.prompt.line
	if l.slateSize > 0 && l.slateSize < len(wanted) {
		return nil, c.skills[0].errorf("%d alternatives do not fit a slate of %d", len(wanted), l.slateSize)
	}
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
