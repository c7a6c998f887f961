package cli

import (
	"errors"
	"fmt"
	"slices"

	"skillslate/harness/eval"
	"skillslate/results/score"
	"skillslate/tasks"
	"skillslate/tasks/cases"
)

func loadCases(s *suiteFlags, _ string) (*tasks.Suite, error) {
	if s.library == nil {
		return nil, fmt.Errorf("%s needs the library that its cases are for: add --skills DIR", s.name)
	}
	return s.suiteOf(cases.Load(s.name, s.library, s.slateSize))
}

// fitCases gives a team's own cases their defaults.
func (f *evalFlags) fitCases(suite *tasks.Suite) error {
	if !f.suite.isCases() {
		return nil
	}
	if !f.given("repeats") {
		f.repeats = score.CaseRepeats
	}
	if !f.given("condition") {
		f.conditions = []string{string(eval.Mixed)}
	}
	conditions, err := eval.ParseConditions(f.conditions)
	withholds := func(c eval.Condition) bool {
		return slices.Contains([]eval.Condition{eval.Preload, eval.WithSkills, eval.NoSkill, eval.NoOracle}, c)
	}
	if slices.ContainsFunc(conditions, withholds) && slices.ContainsFunc(suite.Tasks(), (*tasks.Task).ChoiceOnly) {
		return errors.New("a case with no check passes by reading its skill, so it cannot run under with-skills, preload, no-skill or no-oracle")
	}
	return err
}
