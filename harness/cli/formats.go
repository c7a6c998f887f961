package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"skillslate/tasks"
	"skillslate/tasks/cases"
	"skillslate/tasks/claw"
	"skillslate/tasks/harbor"
	"skillslate/tasks/pack"
	"skillslate/tasks/swe"
	"skillslate/tasks/world/qa"
)

// A format is one kind of suite that --suite PATH takes.
type format struct {
	about string
	holds func(path string) bool
	load  func(s *suiteFlags, split string) (*tasks.Suite, error)
}

// formats are tried in order, so one that may contain another comes before it.
var formats = []format{
	{"a team's own cases (.yaml)", cases.Holds, loadCases},
	{"the SkillGate asset pack (skill_libraries/, datasets/)", pack.Holds, loadPack},
	{"Claw-Eval tasks (task.yaml)", claw.Holds, func(s *suiteFlags, _ string) (*tasks.Suite, error) {
		options, err := s.claw.options()
		if err != nil {
			return nil, err
		}
		return s.suiteOf(claw.Load(s.name, options))
	}},
	{"Harbor or BenchFlow tasks (task.toml, task.md)", harbor.Holds, func(s *suiteFlags, _ string) (*tasks.Suite, error) { return s.suiteOf(harbor.Load(s.name)) }},
	{"questions over a corpus (corpus.jsonl)", qa.Holds, loadQuestions},
	{"SWE records (.parquet, .jsonl)", swe.Holds, func(s *suiteFlags, _ string) (*tasks.Suite, error) { return s.suiteOf(swe.Load(s.name)) }},
}

// loadPath loads the suite at a path, in whichever format that is.
func (s *suiteFlags) loadPath(split string) (*tasks.Suite, error) {
	if _, err := os.Stat(s.name); err != nil {
		return nil, fmt.Errorf("no suite %q: use %s or a path (%w)", s.name, strings.Join(builtinSuites(), ", "), err)
	}
	var known []string
	for _, f := range formats {
		if f.holds(s.name) {
			return f.load(s, split)
		}
		known = append(known, f.about)
	}
	return nil, fmt.Errorf("nothing to run: %s holds none of these: %s", s.name, strings.Join(known, "; "))
}

// suiteOf groups the tasks that a loader returned by their benchmarks. Its name leaves out where the path lies,
// so that a run can resume, and its shards be joined, on another machine.
func (s *suiteFlags) suiteOf(all []*tasks.Task, err error) (*tasks.Suite, error) {
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(s.name)
	suite := &tasks.Suite{Name: filepath.Base(path)}
	suite.Add(all...)
	return suite, err
}
