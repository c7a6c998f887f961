package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/harness/skill0"
	"skillslate/harness/train"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/trainer"
)

const (
	skill0Stages     = 3
	checkTemperature = 0.4
)

// curriculumFlags are those of train --method skill0.
type curriculumFlags struct {
	stages          int
	budgets         []int
	selection       skill0.Selection
	validationSuite string
	given           func(flag string) bool
}

var curriculumFlagNames = []string{"stages", "budgets", "no-filter", "random-choice", "validation-suite"}

func (c *curriculumFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&c.stages, "stages", skill0Stages, "skill0: the budget falls from all the skills to none in this many")
	flags.IntSliceVar(&c.budgets, "budgets", nil, "skill0: a fixed `LIST` of each stage's budget, such as 6,3,0")
	flags.BoolVar(&c.selection.NoFilter, "no-filter", false, "skill0: a skill that does not help may stay")
	flags.BoolVar(&c.selection.Random, "random-choice", false, "skill0: choose skills at random, and not by rank")
	flags.StringVar(&c.validationSuite, "validation-suite", "", "skill0: measure the skills on the tasks at this `PATH` (default: the suite's validation split)")
	c.given = flags.Changed
}

func (c *curriculumFlags) check(method string, validateEvery int) error {
	switch at := slices.IndexFunc(curriculumFlagNames, c.given); {
	case method != record.Skill0 && at >= 0:
		return fmt.Errorf("--%s goes with --method %s", curriculumFlagNames[at], record.Skill0)
	case method != record.Skill0:
	case c.given("budgets") && c.given("stages") && c.stages != len(c.budgets):
		return fmt.Errorf("--stages is %d, but --budgets has %d", c.stages, len(c.budgets))
	case c.stages > maxSteps:
		return fmt.Errorf("--stages can be at most %d", maxSteps)
	case validateEvery == 0:
		return errors.New("skill0 selects its skills by validation, so --validate-every cannot be 0")
	}
	return nil
}

// newCurriculum puts one around GRPO, and adds what decides it to the settings of run.json.
func (f *trainFlags) newCurriculum(grpo *trainer.GRPO, start trainee, rollouts *train.Rollouts, settings map[string]any) (*skill0.Curriculum, error) {
	training := rollouts.Tasks
	bank, err := f.bank(training)
	if err != nil {
		return nil, err
	}
	c := &skill0.Curriculum{GRPO: grpo, Bank: bank, Selection: f.curriculum.selection}
	if c.Schedule, err = f.schedule(len(bank)); err != nil {
		return nil, err
	}
	c.Seed, c.Offer = f.seed, func(active []string) { rollouts.Tasks = skill0.Narrow(training, active) }
	c.Measure = func(ctx context.Context) ([][]skill0.Pair, int, error) {
		defer start.policy.Sampler.Reset()
		measurement := bank.Plan(f.player(start, checkTemperature), 1)
		pairs, err := measurement.Run(ctx, rollouts.Runner)
		return pairs, len(measurement.Requests), err
	}
	settings["steps"], settings["budgets"], settings["validate-every"] = c.Steps, c.Budgets, c.Interval
	settings["no-filter"], settings["random-choice"] = c.NoFilter, c.Random
	settings["validation"], err = digestTasks(bank)
	return c, err
}

func (f *trainFlags) bank(training []*tasks.Task) (skill0.Bank, error) {
	if f.suite.skills != "" && !f.suite.isCases() {
		return nil, fmt.Errorf("skill0 offers a task only its own skills, so --skills would add nothing to %s", f.suite.name)
	}
	validation, err := f.validationSuite()
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Concat(training, validation.Tasks()), (*tasks.Task).ChoiceOnly) {
		return nil, errors.New("a case with no check passes by reading its skill, so that skill cannot be withdrawn")
	}
	bank, err := skill0.TrainingBank(training, validation.Tasks())
	if err != nil {
		return nil, fmt.Errorf("%s: %w; skill0 needs skills that recur in training and in validation, as in %s or with --validation-suite",
			f.suite.name, err, builtin.RecurringName)
	}
	return bank.Within(f.validationTasks), nil
}

func (f *trainFlags) validationSuite() (*tasks.Suite, error) {
	if f.curriculum.validationSuite == "" {
		return f.suite.loadSplit(builtin.Validation)
	}
	other := f.suite
	other.name, other.split = f.curriculum.validationSuite, builtin.Validation
	return other.load("")
}

func (f *trainFlags) schedule(files int) (_ skill0.Schedule, err error) {
	budgets, interval := f.curriculum.budgets, 0
	if !f.curriculum.given("budgets") {
		if budgets, err = skill0.Budgets(files, f.curriculum.stages); err != nil {
			return skill0.Schedule{}, err
		}
	}
	if f.curriculum.given("validate-every") {
		interval = f.validateEvery
	}
	return skill0.NewSchedule(budgets, f.steps, interval)
}

// digestTasks is a hash of the tasks that each file is measured on.
func digestTasks(bank skill0.Bank) (string, error) {
	hash := sha256.New()
	for _, file := range bank {
		var plan eval.Plan
		for _, task := range file.Tasks {
			plan.Tasks = append(plan.Tasks, tasks.Planned{Task: task})
		}
		infos, err := plan.TaskInfos()
		if err != nil {
			return "", err
		}
		fmt.Fprintln(hash, file.ID, record.JSON(infos))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8]), nil
}
