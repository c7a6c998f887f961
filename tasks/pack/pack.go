// Package pack loads the SkillGate authors' asset pack: the tasks of five benchmarks, and their slates.
package pack

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/tasks"
	"skillslate/tasks/claw"
)

// Name is the suite's, wherever the pack lies, so that the shards of several machines join.
const Name = "pack"

// The splits that the pack has.
const (
	Eval  = "eval"
	Train = "train"
)

// Options are the user's.
type Options struct {
	Split string
	// AsPublished gives the tasks the pack's prompts, and what else made the paper's figures.
	AsPublished bool
	Claw        claw.Options
}

// Holds reports whether dir is a pack, or a part of one.
func Holds(dir string) bool {
	return isDir(filepath.Join(dir, librariesDir)) || slices.ContainsFunc(benchmarks, func(b benchmark) bool { return isDir(filepath.Join(dir, b.dirs[0])) })
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Load returns one split, which has no tasks if the pack has no such split.
// A task that lacks its files or a skill is left out, and named in the suite's Missing.
func Load(dir string, options Options) (*tasks.Suite, error) {
	suite := &tasks.Suite{Name: Name, Splits: true, AsPublished: options.AsPublished}
	sets, absent, err := findSets(dir, options.Split)
	if suite.Missing = absent; err != nil {
		return nil, err
	}
	from := newSources(dir, options)
	for _, b := range benchmarks {
		loaded, missing := from.load(b, sets)
		if suite.Missing = append(suite.Missing, missing...); loaded != nil {
			suite.Benchmarks = append(suite.Benchmarks, tasks.Benchmark{Name: b.name, Tasks: loaded})
		}
	}
	if options.Split == Eval {
		fitProtocols(suite, sets)
	}
	notes := []string{"Slates: " + strings.Join(setNames(sets), ", ") + "."}
	if left := len(suite.Missing) - len(absent); left > 0 {
		notes = append(notes, fmt.Sprintf("Tasks left out for want of files or skills: %d.", left))
	}
	if options.AsPublished && suite.Benchmarks != nil {
		note, err := givePrompts(dir, options.Split, suite.Tasks())
		if err != nil {
			return nil, fmt.Errorf("--as-published: %w", err)
		}
		notes = append(notes, note)
	}
	suite.Note = strings.Join(notes, " ")
	return suite, nil
}

// load returns a benchmark's tasks, set by set, and says why any is left out.
func (s *sources) load(b benchmark, sets []*set) (loaded []*tasks.Task, missing []string) {
	for _, set := range sets {
		for _, listed := range set.listings[b.name] {
			id := string(listed.ID)
			task, taskErr := b.load(s, b, id)
			slate, slateErr := s.slate(set, listed)
			if err := cmp.Or(taskErr, slateErr); err != nil {
				missing = append(missing, fmt.Sprintf("%s/%s: %v", b.name, id, err))
				continue
			}
			task.Benchmark, task.ID, task.Slate = b.name, id, slate
			loaded = append(loaded, task)
		}
	}
	return loaded, missing
}
