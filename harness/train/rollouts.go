// Package train gives the trainer its data: rollouts from the runner that evaluation uses, and examples from runs, files and suites.
package train

import (
	"context"
	"fmt"

	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/tasks"
	"skillslate/trainer"
)

// Rollouts plays groups of trials on a suite's tasks.
type Rollouts struct {
	Runner    *eval.Runner
	Player    *eval.Player
	Tasks     []*tasks.Task
	Order     trainer.Order // of Tasks
	Condition eval.Condition
	GroupSize int
	// NoSkill plays each group again without its slate, for its NoSkillReward.
	NoSkill bool
}

// Play is [trainer.GRPO.Play]. Each time that a task comes round, its slate is in a new order.
func (r *Rollouts) Play(ctx context.Context, first, count int) ([]trainer.Group, error) {
	conditions := []eval.Condition{r.Condition}
	if r.NoSkill {
		conditions = append(conditions, eval.NoSkill)
	}
	var requests []eval.Request
	for group := first; group < first+count; group++ {
		index, epoch := r.Order.At(group)
		for _, condition := range conditions {
			for i := range r.GroupSize {
				requests = append(requests, eval.Request{Player: r.Player, Task: r.Tasks[index], Condition: condition, Repeat: group*r.GroupSize + i, Draw: epoch})
			}
		}
	}
	trials, err := r.Runner.All(ctx, requests)
	if err != nil {
		return nil, err
	}
	groups := make([]trainer.Group, count)
	for i := range groups {
		own := trials[i*len(conditions)*r.GroupSize:][:len(conditions)*r.GroupSize]
		groups[i].Trials = own[:r.GroupSize]
		if without := score.Behaviour(own[r.GroupSize:]); without.Trials > without.Errors {
			groups[i].NoSkillReward = &without.Reward
		}
	}
	return groups, nil
}

// Validate plays each task once, with the same luck whenever it is called.
func Validate(ctx context.Context, runner *eval.Runner, player *eval.Player, condition eval.Condition, all []*tasks.Task) (*record.Behaviour, error) {
	requests := make([]eval.Request, len(all))
	for i, task := range all {
		requests[i] = eval.Request{Player: player, Task: task, Condition: condition}
	}
	trials, err := runner.All(ctx, requests)
	if err != nil {
		return nil, err
	}
	return new(score.Behaviour(trials)), nil
}

// Apart refuses training tasks that share a name with any of the evaluation's, or an oracle unless skills are meant to recur.
func Apart(training, evaluation []*tasks.Task, recurring bool) error {
	held := map[string]bool{}
	marks := func(t *tasks.Task) []string {
		marks := []string{"the task " + t.Benchmark + "/" + t.ID}
		if oracle, has := t.Oracle(); has && !recurring {
			marks = append(marks, "the oracle "+oracle.ID)
		}
		return marks
	}
	for _, task := range evaluation {
		for _, mark := range marks(task) {
			held[mark] = true
		}
	}
	for _, task := range training {
		for _, mark := range marks(task) {
			if held[mark] {
				return fmt.Errorf("%s is in the evaluation split, and a model that was trained on it could not be scored there", mark)
			}
		}
	}
	return nil
}
