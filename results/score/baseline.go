package score

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"skillslate/results/record"
	"skillslate/results/store"
)

const (
	// baselineFormat is the version of a baseline's file.
	baselineFormat = 1
	// maxBaselineRepeats is the most that a run can have. It bounds the work that such a file can ask of an exact test.
	maxBaselineRepeats = 1000
)

// A Baseline is all that a comparison needs of a run. It has no transcript, and is small enough to commit.
type Baseline struct {
	Format int           `json:"baseline"`
	Title  string        `json:"title"`
	Run    record.Run    `json:"run"`
	Rows   []BaselineRow `json:"rows"`

	source string // the folder or the file
}

// A BaselineRow is one policy under one condition.
type BaselineRow struct {
	Policy    string            `json:"policy"`
	Condition string            `json:"condition"`
	Tasks     map[string]Counts `json:"tasks"` // by name; only those of the shards that were run

	incomplete error
}

// Counts are sums over a task's trials.
type Counts struct {
	Wanted   []string       `json:"wanted,omitempty"`
	Passed   int            `json:"passed"`
	Right    int            `json:"right_choice"`
	Mistakes map[string]int `json:"mistakes,omitempty"` // by the skill that was read, or NoSkill

	Oracle           int `json:"oracle,omitempty"`
	Misleading       int `json:"misleading,omitempty"`
	Clean            int `json:"clean,omitempty"`
	NothingFits      int `json:"nothing_fits,omitempty"` // trials whose slate had no oracle
	Needless         int `json:"needless,omitempty"`     // those of them that read a skill
	Reads            int `json:"reads,omitempty"`
	Turns            int `json:"turns,omitempty"`
	PromptTokens     int `json:"prompt_tokens,omitempty"`
	CompletionTokens int `json:"completion_tokens,omitempty"`
	SkillTokens      int `json:"skill_tokens,omitempty"`
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (c *Counts) add(o outcome) {
	c.Passed, c.Turns = c.Passed+one(o.status == record.Passed), c.Turns+int(o.turns)
	c.Oracle, c.Misleading, c.Clean = c.Oracle+one(o.readOracle()), c.Misleading+one(o.misled()), c.Clean+one(o.clean())
	c.NothingFits, c.Needless = c.NothingFits+one(o.nothingFits), c.Needless+one(o.nothingFits && o.skills > 0)
	c.Reads, c.SkillTokens = c.Reads+int(o.reads()), c.SkillTokens+int(o.skillTokens)
	c.PromptTokens, c.CompletionTokens = c.PromptTokens+int(o.prompt), c.CompletionTokens+int(o.completion)
}

func (c *Counts) addChoice(choice record.Choice) {
	c.Wanted, c.Right = choice.Wanted, c.Right+one(choice.Right())
	for _, skill := range mistakes(choice) {
		c.Mistakes[skill]++
	}
}

// Summarise makes the baseline of a run's folders.
func Summarise(folders []*store.Folder) (*Baseline, error) {
	t, err := Load(folders)
	if err != nil {
		return nil, err
	}
	chosen, err := t.choices(folders)
	if err != nil {
		return nil, err
	}
	b := &Baseline{Format: baselineFormat, Title: t.title(), Run: *t.run, source: folders[0].Dir}
	for _, s := range t.series {
		row := BaselineRow{Policy: s.policy, Condition: s.condition, Tasks: map[string]Counts{}, incomplete: t.requireWhole(s)}
		for position, outcomes := range s.tasks {
			counts := Counts{Mistakes: map[string]int{}}
			for repeat, o := range outcomes {
				counts.add(o)
				if choice, made := chosen[s].at(place{position, repeat}); made {
					counts.addChoice(choice)
				}
			}
			if outcomes != nil {
				row.Tasks[t.run.Tasks[position].Name()] = counts
			}
		}
		b.Rows = append(b.Rows, row)
	}
	return b, nil
}

func (t *Tally) requireWhole(s *series) error {
	if row := t.row(s, nil); row.Incomplete {
		return fmt.Errorf("%s is incomplete: %s under %s has %d errors and %d trials not run; resume it with the same eval command",
			s.source.Dir, s.policy, s.condition, row.Errors, row.Missing)
	}
	return nil
}

// Write prints the baseline's file. The same trials give the same bytes.
func (b *Baseline) Write(w io.Writer) error {
	for _, row := range b.Rows {
		if row.incomplete != nil {
			return row.incomplete
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(b)
}

// ParseBaseline reads the text of the file at a path.
func ParseBaseline(path, text string) (*Baseline, error) {
	b := &Baseline{source: path}
	err := json.Unmarshal([]byte(text), b)
	if b.Format > baselineFormat {
		return nil, fmt.Errorf("%s has format %d, and this harness reads up to %d; use a newer one", path, b.Format, baselineFormat)
	}
	if err = cmp.Or(err, b.check()); err != nil {
		return nil, fmt.Errorf("%s is not a baseline, or is damaged: %w; harness baseline RUN --out FILE records one", path, err)
	}
	return b, nil
}

func (b *Baseline) check() error {
	if b.Format < 1 || len(b.Rows) == 0 || len(b.Run.Tasks) == 0 {
		return errors.New("it lacks its format, its rows or its tasks")
	}
	named := map[string]bool{}
	for _, task := range b.Run.Tasks {
		if named[task.Name()] {
			return fmt.Errorf("it has the task %s twice", task.Name())
		}
		named[task.Name()] = true
	}
	for _, row := range b.Rows {
		for _, task := range b.Run.Tasks {
			c := row.Tasks[task.Name()]
			shares := []int{c.Passed, c.Right, c.Oracle, c.Misleading, c.Clean, c.NothingFits, c.Needless}
			amounts := []int{c.Reads, c.Turns, c.PromptTokens, c.CompletionTokens, c.SkillTokens}
			if task.Repeats < 1 || task.Repeats > maxBaselineRepeats || slices.Max(shares) > task.Repeats || min(slices.Min(shares), slices.Min(amounts)) < 0 {
				return fmt.Errorf("the counts of %s do not fit its %d trials", task.Name(), task.Repeats)
			}
		}
	}
	return nil
}
