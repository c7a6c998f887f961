package cli

import (
	"fmt"

	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/world/household"
	"skillslate/tasks/world/qa"
)

// worlds generate the built-in suites that are played one command at a time.
var worlds = map[string]func(seed uint64, split string) (*tasks.Suite, error){household.Name: household.Generate, qa.Name: qa.Generate}

// isGenerated reports whether the suite comes from --suite-seed.
func (s *suiteFlags) isGenerated() bool { return s.isBuiltin() || worlds[s.name] != nil }

// recurringConditions are the default where skills recur. Only mixed shows what --skills or --slates adds to a slate.
func (s *suiteFlags) recurringConditions() []string {
	conditions := []eval.Condition{eval.WithSkills, eval.NoSkill}
	if s.skills != "" || s.slates != "" {
		conditions = append(conditions, eval.Mixed)
	}
	return eval.Names(conditions)
}

func hasSeveralOracles(task *tasks.Task) bool {
	oracles := 0
	for _, entry := range task.Slate.Entries {
		if entry.Category == record.Oracle {
			oracles++
		}
	}
	return oracles > 1
}

// loadQuestions reads the folder once, however many of its splits a command wants.
func loadQuestions(s *suiteFlags, split string) (*tasks.Suite, error) {
	if s.questions == nil {
		s.questions = map[string]*qa.Folder{}
	}
	if s.questions[s.name] == nil {
		folder, err := qa.Open(s.name)
		if err != nil {
			return nil, err
		}
		s.questions[s.name] = folder
	}
	suite, err := s.questions[s.name].Suite(split)
	if err == nil && split == s.split && len(suite.Benchmarks) == 0 {
		err = fmt.Errorf("nothing to run: %s has no questions for the %s split; choose another with --split", s.name, split)
	}
	return suite, err
}
