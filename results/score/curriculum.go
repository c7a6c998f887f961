package score

import (
	"slices"

	"skillslate/results/record"
)

// A Curriculum is the course of a run of SKILL0.
type Curriculum struct {
	Run    string         `json:"run"`
	Phases []Phase        `json:"phases"`
	Checks []record.Check `json:"checks"`
}

// A Phase is consecutive steps that had the same budget and the same skills. Its figures are the means of theirs.
type Phase struct {
	From     int      `json:"from_step"`
	To       int      `json:"to_step"`
	Budget   int      `json:"budget"`
	Active   []string `json:"active"`
	Reward   float64  `json:"reward"`
	Prompted float64  `json:"prompt_tokens_per_turn"`
}

// CurriculumOf sums up a run's steps. One of another method has no phases.
func CurriculumOf(run string, steps []record.Step) Curriculum {
	c := Curriculum{Run: run, Phases: []Phase{}, Checks: []record.Check{}}
	for _, step := range steps {
		if step.Curriculum == nil || step.Reinforced == nil {
			continue
		}
		if last := len(c.Phases) - 1; last < 0 || c.Phases[last].Budget != step.Budget || !slices.Equal(c.Phases[last].Active, step.Active) {
			c.Phases = append(c.Phases, Phase{From: step.Step, Budget: step.Budget, Active: step.Active})
		}
		p := &c.Phases[len(c.Phases)-1]
		count := float64(max(step.Step-p.From, 0) + 1)
		p.To, p.Reward, p.Prompted = step.Step, p.Reward+(step.Reward-p.Reward)/count, p.Prompted+(step.Prompted-p.Prompted)/count
		c.Checks = append(c.Checks, step.Checks...)
	}
	return c
}
