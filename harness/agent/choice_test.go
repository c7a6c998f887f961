package agent

import (
	"testing"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/tasks"
)

func TestReadingNothingMustBeAChoice(t *testing.T) {
	thinking := record.Message{CutOff: true}
	for name, test := range map[string]struct {
		agent script
		want  record.Status
	}{
		"answers":           {script{replies: []record.Message{{Content: "391"}}}, record.Passed},
		"answers at length": {script{replies: []record.Message{{Content: "Once upon", CutOff: true}}}, record.Passed},
		"thinks, answers":   {script{replies: []record.Message{thinking, {Content: "391"}}}, record.Passed},
		"only thinks":       {script{replies: []record.Message{thinking, thinking}}, record.Failed},
		"overflows":         {script{err: policy.ErrOverflow}, record.Failed},
	} {
		e := newEpisode()
		e.Policy, e.Task.Grader, e.Offer.Skills = test.agent, tasks.Choice{}, e.Offer.Skills[1:]
		if trial, _ := play(t, e); trial.Status != test.want {
			t.Errorf("an agent that %s %s (%s)", name, trial.Status, trial.Stop)
		}
	}
}
