package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/trainer/credit"
	"skillslate/trainer/shipped"
)

// A trainMethod is how train plays and credits rollouts, with its defaults.
type trainMethod struct {
	credit.Method
	condition      eval.Condition
	policy         string
	beta           float64
	usual, shipped runSize
}

// A runSize is the defaults that depend on the model. With no suite, it is the model's own.
type runSize struct {
	steps, prompts int
	suite          string
}

// The papers' settings, but for the shipped models, whose rate was chosen on the validation split.
var (
	grpoRates  = rates{whole: 1e-6, adapter: 1e-5, shipped: 3e-4}
	grpoMethod = trainMethod{
		condition: eval.Mixed, policy: shipped.Start, beta: 3e-5,
		usual: runSize{steps: 100, prompts: 16}, shipped: runSize{steps: 30, prompts: 8},
	}
	skill0Method = trainMethod{
		condition: eval.WithSkills, policy: shipped.Follower,
		usual: runSize{180, 16, builtin.RecurringName}, shipped: runSize{60, 8, builtin.MiniRecurringName},
	}
)

// trainMethod looks up --method. skill0 is plain GRPO in its credit.
func (r ruleFlags) trainMethod(name string) (_ trainMethod, err error) {
	if name == record.Skill0 {
		return skill0Method, nil
	}
	method := grpoMethod
	if method.Method, err = r.method(name); err != nil && !strings.HasPrefix(name, credit.ExecPrefix) {
		err = fmt.Errorf("%w, %s", err, record.Skill0)
	}
	if method.HidesSlate {
		method.condition = eval.NoSkill
	}
	return method, err
}

// size returns the defaults for a model that knows this suite, as only a shipped one does.
func (m trainMethod) size(modelSuite string) runSize {
	size := m.usual
	if modelSuite != "" {
		size = m.shipped
	}
	if size.suite = cmp.Or(size.suite, modelSuite); m.Decides() {
		size.suite = builtin.AbstainName
		if options, _ := builtin.Named(modelSuite); options.Terse {
			size.suite = builtin.MiniAbstainName
		}
	}
	return size
}

// loadForMethod is loadForTraining. A method that rewards reading nothing refuses a suite where that is never right.
func (s *suiteFlags) loadForMethod(method trainMethod, modelSuite string) (*tasks.Suite, error) {
	own := method.size(modelSuite).suite
	suite, err := s.loadForTraining(own)
	if err == nil && method.Decides() && !slices.ContainsFunc(suite.Tasks(), func(task *tasks.Task) bool {
		_, has := task.Oracle()
		return !has && len(task.Slate.Entries) > 0
	}) {
		return nil, fmt.Errorf("%s has no slate without an oracle, so reading nothing would never be right; use --suite %s, or add such tasks", s.name, own)
	}
	return suite, err
}
