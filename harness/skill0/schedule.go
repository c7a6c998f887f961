package skill0

import (
	"errors"
	"fmt"
	"slices"
)

const minStages = 2

// Budgets returns the budgets that take so many files down to none in even stages.
func Budgets(files, stages int) ([]int, error) {
	if err := enoughStages(stages); err != nil {
		return nil, err
	}
	budgets := make([]int, stages)
	for i := range budgets {
		budgets[i] = (files*(stages-1-i) + stages - 2) / (stages - 1)
	}
	return budgets, nil
}

func enoughStages(stages int) error {
	if stages < minStages {
		return fmt.Errorf("too few stages: a curriculum needs at least %d, and this has %d", minStages, stages)
	}
	return nil
}

// A Schedule says how many skills each step may have, and when they are measured.
type Schedule struct {
	Budgets  []int // of each stage
	Steps    int
	Interval int // steps from one check to the next
}

// usualInterval is the paper's.
const usualInterval = 10

// NewSchedule checks a schedule. An interval of 0 stands for the first from the paper's up that fits, or else a whole stage.
func NewSchedule(budgets []int, steps, interval int) (Schedule, error) {
	s := Schedule{budgets, steps, interval}
	if err := enoughStages(len(budgets)); err != nil {
		return s, err
	}
	if slices.Min(budgets) < 0 {
		return s, errors.New("a budget cannot be below 0")
	}
	for i, budget := range budgets[1:] {
		if budget > budgets[i] {
			return s, fmt.Errorf("the budget grows from %d to %d at stage %d, and a curriculum may only withdraw skills", budgets[i], budget, i+2)
		}
	}
	if steps < len(budgets) {
		return s, fmt.Errorf("%d stages need at least as many steps, and there are %d", len(budgets), steps)
	}
	if interval == 0 {
		for s.Interval = min(usualInterval, s.stageSteps()); s.stageSteps()%s.Interval != 0; {
			s.Interval++
		}
	}
	if s.stageSteps()%s.Interval != 0 {
		return s, fmt.Errorf("a check every %d steps does not divide a stage of %d steps, so a budget would change with no check to select for it", s.Interval, s.stageSteps())
	}
	return s, nil
}

// stageSteps is the length of every stage but the last, which also takes the remainder.
func (s Schedule) stageSteps() int { return s.Steps / len(s.Budgets) }

// Budget returns that of a step, which counts from 1.
func (s Schedule) Budget(step int) int {
	return s.Budgets[min(len(s.Budgets)-1, (step-1)/s.stageSteps())]
}

// checksAfter reports whether skills are selected after a step. They are not for a step that can have none, or that never comes.
func (s Schedule) checksAfter(step int) bool {
	return step%s.Interval == 0 && step < s.Steps && s.Budget(step+1) > 0
}
