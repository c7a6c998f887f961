package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/harness/policy/endpoint"
	"skillslate/harness/train"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/trainer"
	"skillslate/trainer/credit"
)

const maxRolloutJobs = 128

type trainFlags struct {
	trainingFlags
	suite    suiteFlags
	episodes episodeFlags

	curriculum curriculumFlags
	rule       ruleFlags
	ruleEdits  bool
	given      func(flag string) bool

	prompts, groupSize, validateEvery, validationTasks int
	oversample, temperature, lambda, beta              float64
}

func trainCommand() *cobra.Command {
	f := trainFlags{groupSize: 8, validateEvery: 20, validationTasks: 200, oversample: 2, temperature: 1, lambda: 0.2, beta: grpoMethod.beta}
	f.optimisation.Decay = 0.1
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Train a model by GRPO on a suite's tasks, with the SkillGate masks, SKILL0's curriculum, or neither",
		Example: `  harness train --method skillgate --policy builtin:sft --out runs/skillgate
  harness train --method outcome --policy hf:Qwen/Qwen3-0.6B --lora 32 --out runs/qwen
  harness train --method skill0 --out runs/skill0`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.SortFlags, f.given = false, flags.Changed
	flags.StringVar(&f.method, "method", "skillgate", "one of "+credit.MethodNames()+", "+record.Skill0)
	f.register(cmd, fmt.Sprintf("%d, or %d for a shipped model; for skill0, %d or %d",
		grpoMethod.usual.steps, grpoMethod.shipped.steps, skill0Method.usual.steps, skill0Method.shipped.steps))
	flags.Var(within(&f.prompts, 1, 4096), "prompts", fmt.Sprintf("groups in a step (default: %d, or %d for a shipped model)", grpoMethod.usual.prompts, grpoMethod.shipped.prompts))
	flags.Var(within(&f.groupSize, 2, 1024), "group-size", "rollouts of each prompt")
	flags.Var(within(&f.oversample, 1, 100), "oversample", "play up to this many times --prompts, to replace groups that teach nothing")
	flags.Var(within(&f.temperature, 0.01, 100), "temperature", "of rollouts")
	flags.Var(within(&f.lambda, 0, 1000), "lambda", "the weight of the selector channel")
	flags.Var(within(&f.beta, 0, 1000), "beta", "the weight of the KL penalty; 0 saves a pass and a copy of the weights, and is skill0's default")
	flags.Var(within(&f.validateEvery, 0, maxSteps), "validate-every", "`N` steps; 0 never does. For skill0 it must divide a stage, and is about 10 if not given")
	flags.Var(within(&f.validationTasks, 1, 1<<20), "validation-tasks", "the most tasks of the validation split to play each time")
	f.rule.register(cmd)
	flags.BoolVar(&f.ruleEdits, "allow-rule-edits", false, "go on though a file that the command of "+credit.ExecPrefix+" names has changed")
	f.curriculum.register(cmd)
	f.suite.register(cmd, builtin.Train)
	(&contextFlag{training: true}).register(cmd)
	f.episodes.register(cmd, fmt.Sprintf("all of a step's, up to %d", maxRolloutJobs))
	return cmd
}

func (f *trainFlags) run(ctx context.Context) error {
	method, err := f.chooseMethod()
	if err != nil {
		return err
	}
	if err := f.shape.fit(f.suite); err != nil {
		return err
	}
	start, err := f.open(ctx, f.beta > 0)
	if err != nil {
		return err
	}
	f.settle(start, method)
	rollouts, run, err := f.prepare(ctx, start, method)
	if err != nil {
		return err
	}
	grpo := &trainer.GRPO{
		Method: method.Method, Loss: trainer.Loss{Lambda: f.lambda, Beta: f.beta, Temperature: float32(f.temperature)},
		Prompts: f.prompts, MostPrompts: int(f.oversample * float64(f.prompts)),
	}
	settings := map[string]any{
		"prompts": f.prompts, "group-size": f.groupSize, "oversample": f.oversample, "temperature": f.temperature, "lambda": f.lambda, "beta": f.beta,
	}
	loop := trainer.Loop{Objective: grpo, Watch: trainer.Watch{Files: method.Files(), MayChange: f.ruleEdits}}
	if f.method == record.Skill0 {
		loop.Objective, err = f.newCurriculum(grpo, start, rollouts, settings)
	} else {
		loop.Validate, err = f.validator(start, rollouts)
	}
	if err != nil {
		return err
	}
	if grpo.Reference, err = start.load(); err != nil {
		return err
	}
	grpo.Policy, rollouts.Player = start.Model, f.player(start, f.temperature)
	grpo.Play = func(ctx context.Context, first, count int) ([]trainer.Group, error) {
		defer start.policy.Sampler.Reset() // its cache is stale after the update, and the backward pass can use the memory
		return rollouts.Play(ctx, first, count)
	}
	if rollouts.Runner.Sandbox, err = f.episodes.sandbox.open(ctx); err != nil {
		return err
	}
	f.describe(run, start, settings)
	return f.train(ctx, run, start, loop)
}

// chooseMethod looks up --method, and fills in its defaults that do not depend on the model.
func (f *trainFlags) chooseMethod() (trainMethod, error) {
	method, err := f.rule.trainMethod(f.method)
	if !f.given("policy") {
		f.policy = method.policy
	}
	if !f.given("beta") {
		f.beta = method.beta
	}
	return method, cmp.Or(err, f.curriculum.check(f.method, f.validateEvery))
}

// settle fills in those that do.
func (f *trainFlags) settle(start trainee, method trainMethod) {
	size := method.size(start.source.Suite)
	f.steps, f.prompts, f.optimisation.Rate = cmp.Or(f.steps, size.steps), cmp.Or(f.prompts, size.prompts), cmp.Or(f.optimisation.Rate, start.rate(grpoRates))
	f.episodes.settings.Seed = f.seed
}

func (f *trainFlags) prepare(ctx context.Context, start trainee, method trainMethod) (*train.Rollouts, *record.Run, error) {
	suite, err := f.suite.loadForMethod(method, start.source.Suite)
	if err != nil {
		return nil, nil, err
	}
	rollouts := &train.Rollouts{Tasks: suite.Tasks(), Condition: method.condition, GroupSize: f.groupSize, NoSkill: method.WantsNoSkill()}
	rollouts.Order = trainer.Order{Count: len(rollouts.Tasks), Seed: f.seed}
	if rollouts.Runner, err = f.episodes.runner(suite, min(f.prompts*f.groupSize, maxRolloutJobs)); err != nil {
		return nil, nil, err
	}
	plan := eval.Plan{Shard: record.Shard{Count: 1}, Conditions: []eval.Condition{rollouts.Condition}}
	if plan.Tasks, err = suite.Plan(tasks.ProtocolAll, 1); err != nil {
		return nil, nil, err
	}
	reportGaps(suite, plan.Tasks)
	if err := start.fits(rollouts.Runner.LongestEpisode(plan.Requests(&eval.Player{}))); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", f.policy, err)
	}
	run := f.suite.describe(suite, tasks.ProtocolAll, plan, f.episodes.settings)
	if err := f.suite.claw.probe(ctx, plan.Tasks, run); err != nil {
		return nil, nil, err
	}
	run.Tasks, err = plan.TaskInfos()
	return rollouts, run, err
}

func (f *trainFlags) player(start trainee, temperature float64) *eval.Player {
	policy := start.policy
	policy.Draw.Temperature = float32(temperature)
	return &eval.Player{Name: f.method, Policy: policy}
}

// validator returns what plays tasks that are spread over the validation split, at the temperature of eval.
func (f *trainFlags) validator(start trainee, rollouts *train.Rollouts) (func(context.Context, int) (*record.Behaviour, error), error) {
	if f.validateEvery == 0 || f.validateEvery > f.steps || f.suite.split == builtin.Validation {
		return nil, nil
	}
	suite, err := f.suite.loadSplit(builtin.Validation)
	if err != nil {
		return nil, err
	}
	all := suite.Tasks()
	if len(all) == 0 {
		return nil, nil
	}
	some := make([]*tasks.Task, min(f.validationTasks, len(all)))
	for i := range some {
		some[i] = all[i*len(all)/len(some)]
	}
	return func(ctx context.Context, step int) (*record.Behaviour, error) {
		if step%f.validateEvery != 0 {
			return nil, nil
		}
		defer start.policy.Sampler.Reset()
		return train.Validate(ctx, rollouts.Runner, f.player(start, endpoint.DefaultTemperature), rollouts.Condition, some)
	}, nil
}
