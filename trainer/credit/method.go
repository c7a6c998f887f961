package credit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillslate/results/record"
)

// A Method is how a rule differs from plain GRPO.
type Method struct {
	// HidesSlate is for a method whose rollouts are played with no skills on offer.
	HidesSlate bool

	masksCalls bool                                       // calls that name a skill are out of the task channel
	utility    func(reads []Read, i int) float64          // of a rollout's read; nil for no selector channel
	decides    bool                                       // whether to read at all is a selector action too
	bonus      func(Rollout) float64                      // added to the reward
	shift      func(r Rollout, groupMean float64) float64 // added to the advantage
	program    *program                                   // computes the credit, in place of all the above
}

var methods = map[string]Method{
	"outcome":           {},
	"no-skill":          {HidesSlate: true},
	"task-only":         {masksCalls: true},
	"group-regret":      {shift: regret},
	"trajectory-bonus":  {bonus: behaviourBonus},
	"action-credit":     {masksCalls: true, utility: firstOracle},
	"skillgate":         {masksCalls: true, utility: oracleAlone},
	"skillgate-abstain": {masksCalls: true, utility: oracleAlone, decides: true},
}

// MethodNames lists the methods.
func MethodNames() string {
	return strings.Join(append(slices.Sorted(maps.Keys(methods)), ExecPrefix+"COMMAND"), ", ")
}

// MethodNamed looks a built-in method up.
func MethodNamed(name string) (Method, error) {
	method, known := methods[name]
	if !known {
		return method, fmt.Errorf("no method %q: use %s", name, MethodNames())
	}
	return method, nil
}

// WantsNoSkill reports whether the method needs each rollout's NoSkillReward.
func (m Method) WantsNoSkill() bool { return m.shift != nil }

func first(reads []Read, category record.Category) int {
	return slices.IndexFunc(reads, func(read Read) bool { return read.Category == category })
}

func firstOracle(reads []Read, i int) float64 {
	if first(reads, record.Oracle) == i {
		return 1
	}
	return 0
}

func oracleAlone(reads []Read, i int) float64 {
	if len(reads) > 1 {
		return 0
	}
	return firstOracle(reads, i)
}

func regret(r Rollout, groupMean float64) float64 {
	return 0.5 * max(-1, min(groupMean-*r.NoSkillReward, 1))
}

func behaviourBonus(r Rollout) float64 {
	switch {
	case first(r.Reads, record.Misleading) >= 0:
		return -0.30
	case first(r.Reads, record.Oracle) >= 0:
		return 0.30
	case len(r.Reads) == 0 && *r.Reward >= 1:
		return 0.35
	}
	return 0
}

// maxReward keeps the squares of rewards finite.
const maxReward = 1e100

var errBadMask = errors.New("loss_mask must have a 0 or a 1 for each token")

// Check says why the method cannot credit a rollout, if it cannot. What it accepts keeps the two channels apart.
func (m Method) Check(r Rollout) error {
	switch {
	case r.Group == "":
		return errors.New("group is missing")
	case len(r.LossMask) == 0 || slices.Min(r.LossMask) < 0 || slices.Max(r.LossMask) > 1:
		return errBadMask
	case r.Reward != nil && max(*r.Reward, -*r.Reward) > maxReward:
		return fmt.Errorf("the reward is beyond ±%g", maxReward)
	case r.Reward != nil && m.WantsNoSkill() && r.NoSkillReward == nil:
		return errors.New("this method needs no_skill_reward: the mean reward of the prompt's rollouts without a slate")
	}
	named := make([]bool, len(r.LossMask))
	for i, read := range r.Reads {
		if err := read.check(r.LossMask, named); err != nil {
			return fmt.Errorf("read %d: %w", i+1, err)
		}
	}
	if m.decides {
		return r.checkDecision(named)
	}
	return nil
}

// CheckCategory refuses a category that no slate has.
func CheckCategory(category record.Category) error {
	if !slices.Contains([]record.Category{record.Oracle, record.Misleading, record.Relevant, record.Irrelevant}, category) {
		return fmt.Errorf("the category %q is not oracle, misleading, relevant or irrelevant", category)
	}
	return nil
}

// check marks the read's identity in named, where no earlier read's may be.
func (r Read) check(mask []int, named []bool) error {
	switch err := CheckCategory(r.Category); {
	case err != nil:
		return err
	case !r.Call.within(Span{0, len(mask)}):
		return fmt.Errorf("the call %v is not a range of the %d tokens", r.Call, len(mask))
	case r.Identity != Span{} && !r.Identity.within(r.Call):
		return fmt.Errorf("the identity %v is not a range within the call %v", r.Identity, r.Call)
	}
	for token := r.Identity[0]; token < r.Identity[1]; token++ {
		if mask[token] == 0 || named[token] {
			return fmt.Errorf("token %d of the identity was not generated, or is another read's too", token)
		}
		named[token] = true
	}
	return nil
}
