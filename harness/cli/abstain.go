package cli

import (
	"fmt"
	"slices"

	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/trainer/credit"
)

// loadForMethod is loadForTraining. A method that rewards reading nothing gets tasks where that is right, by default, and refuses a suite without any.
func (s *suiteFlags) loadForMethod(method credit.Method, modelSuite string) (*tasks.Suite, error) {
	if !method.Decides() {
		return s.loadForTraining(modelSuite)
	}
	mixed := builtin.AbstainName
	if options, _ := builtin.Named(modelSuite); options.Terse {
		mixed = builtin.MiniAbstainName
	}
	suite, err := s.loadForTraining(mixed)
	if err == nil && !slices.ContainsFunc(suite.Tasks(), func(task *tasks.Task) bool {
		_, has := task.Oracle()
		return !has && len(task.Slate.Entries) > 0
	}) {
		return nil, fmt.Errorf("%s has no slate without an oracle, so reading nothing would never be right; use --suite %s, or add such tasks", s.name, mixed)
	}
	return suite, err
}
