package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/trainer/shipped"
)

const (
	endpointJobs = 8
	localJobs    = 32
	maxRepeats   = 1000
)

type evalFlags struct {
	suite    suiteFlags
	players  playerFlags
	episodes episodeFlags
	view     view

	protocol, shard, out string
	conditions           []string
	repeats, tokenBudget int
	dryRun               bool
	given                func(flag string) bool
}

func evalCommand() *cobra.Command {
	f := evalFlags{repeats: 1}
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Run a protocol's trials and print the leaderboard",
		Example: `  harness eval --protocol 385
  harness eval --protocol 280 --policy openai:Qwen/Qwen3-8B --base-url http://localhost:8000/v1 --skills ./skills --out runs/qwen`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.protocol, "protocol", "", "385, 280, or all: every task of the suite, --repeats times (default: 385, or all for a suite with no part in it)")
	flags.StringSliceVar(&f.conditions, "condition", eval.Names(eval.DefaultConditions), "any of "+strings.Join(eval.Names(eval.Conditions), ", "))
	f.register(cmd, wideBoard)
	flags.Var(within(&f.repeats, 1, maxRepeats), "repeats", fmt.Sprintf("trials of each task under --protocol all (%d for a team's own cases)", score.CaseRepeats))
	flags.StringVar(&f.shard, "shard", "0/1", "run only every Nth task from the Ith, as `I/N` with I from 0; auto asks Slurm or Kubernetes, and makes a folder in --out")
	flags.BoolVar(&f.episodes.settings.Reshuffle, "reshuffle", false, "show the slate in a new order for each repeat")
	return cmd
}

// register adds the flags that skills helpfulness has too.
func (f *evalFlags) register(cmd *cobra.Command, wideShows string) {
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "the run's `DIR`; the same command resumes it (default: a new one under runs/)")
	f.players.register(cmd)
	f.suite.register(cmd, builtin.Eval)
	f.view.register(cmd, wideShows)
	f.episodes.register(cmd, fmt.Sprintf("one for each core, %d with an endpoint, or %d with a local model", endpointJobs, localJobs))
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the trials and an estimate of their tokens, and call no model; --wide names each trial")
	flags.Var(within(&f.tokenBudget, 1, maxTokenBudget), "token-budget", "start no more trials once this command has spent so many tokens, in and out (default: no limit)")
	flags.Uint64Var(&f.episodes.settings.Seed, "seed", 0, "of sampling")
	f.given = flags.Changed
}

// hasChoice reports whether a task's slate has more than oracles, without which the default conditions do not differ.
func hasChoice(task *tasks.Task) bool {
	return slices.ContainsFunc(task.Slate.Entries, func(entry tasks.Entry) bool { return entry.Category != record.Oracle })
}

func (f *evalFlags) plan(suite *tasks.Suite) (plan eval.Plan, err error) {
	if err := f.fitCases(suite); err != nil {
		return plan, err
	}
	if !f.given("protocol") {
		f.protocol = suite.DefaultProtocol()
	}
	if !f.given("condition") && suite.Recurring {
		f.conditions = f.suite.recurringConditions()
	} else if !f.given("condition") && !slices.ContainsFunc(suite.Tasks(), hasChoice) {
		f.conditions = []string{string(eval.Mixed)}
	}
	if plan.Reshuffle = f.episodes.settings.Reshuffle; f.given("repeats") && f.protocol != tasks.ProtocolAll {
		return plan, fmt.Errorf("--repeats goes with --protocol all; protocol %s has its own", f.protocol)
	}
	if plan.Conditions, err = eval.ParseConditions(f.conditions); err != nil {
		return plan, err
	}
	if slices.Contains(plan.Conditions, eval.Preload) && suite.Recurring && slices.ContainsFunc(suite.Tasks(), hasSeveralOracles) {
		return plan, fmt.Errorf("%s shows one skill, and a task of %s needs several: use %s", eval.Preload, suite.Name, eval.WithSkills)
	}
	if plan.Tasks, err = suite.Plan(f.protocol, f.repeats); err != nil {
		return plan, err
	}
	plan.Shard, err = parseShard(f.shard, len(plan.Tasks))
	return plan, err
}

// contestants are those of --policy. Without it they are the shipped models, in the paper's comparison, on the one suite that they know.
func (f *evalFlags) contestants(ctx context.Context) ([]*contestant, error) {
	comparison := len(f.players.policies) == 0 && cmp.Or(f.suite.name, builtin.MiniName) == builtin.MiniName
	if comparison {
		f.players.policies = shipped.Names
	} else if len(f.players.policies) == 0 {
		f.players.policies = []string{lexical}
	}
	all, err := f.players.contestants(ctx)
	for _, c := range all {
		if comparison && c.Name != shipped.Start && !f.given("condition") {
			c.only = []eval.Condition{eval.Mixed}
		}
	}
	return all, err
}

// load returns who plays and on what, and a runner with no sandbox yet.
func (f *evalFlags) load(ctx context.Context) ([]*contestant, *tasks.Suite, *eval.Runner, error) {
	if err := f.players.shape.fit(f.suite); err != nil {
		return nil, nil, nil, err
	}
	contestants, err := f.contestants(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	modelSuite, jobs := needs(contestants)
	suite, err := f.suite.load(modelSuite)
	if err != nil {
		return nil, nil, nil, err
	}
	runner, err := f.episodes.runner(suite, jobs)
	if err == nil {
		runner.Budget = f.budget(contestants)
	}
	return contestants, suite, runner, err
}

// describe returns run.json without its policies. Unless this is a dry run, it probes the tasks' judge.
func (f *evalFlags) describe(ctx context.Context, contestants []*contestant, suite *tasks.Suite, plan eval.Plan) (run *record.Run, err error) {
	reportGaps(suite, plan.Tasks)
	run = f.suite.describe(suite, f.protocol, plan, f.episodes.settings)
	if slices.ContainsFunc(contestants, func(c *contestant) bool { return slices.Contains(shipped.Names, c.Name) }) {
		run.Note += "\n" + shipped.About
	}
	if run.Tasks, err = plan.TaskInfos(); err == nil && !f.dryRun {
		err = f.suite.claw.probe(ctx, plan.Tasks, run)
	}
	return run, err
}

// prepare checks all that can be checked without running a trial.
func (f *evalFlags) prepare(ctx context.Context) (*record.Run, *eval.Runner, []eval.Request, error) {
	contestants, suite, runner, err := f.load(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	plan, err := f.plan(suite)
	if err != nil {
		return nil, nil, nil, err
	}
	run, err := f.describe(ctx, contestants, suite, plan)
	if err != nil {
		return nil, nil, nil, err
	}
	requests, err := f.enter(ctx, contestants, plan, runner, run)
	return run, runner, requests, err
}

// enter adds the contestants to a run and returns their requests. Unless this is a dry run, it probes every server.
func (f *evalFlags) enter(ctx context.Context, contestants []*contestant, plan eval.Plan, runner *eval.Runner, run *record.Run) (requests []eval.Request, err error) {
	for _, c := range contestants {
		own, entry := c.requests(plan), record.Policy{Name: c.Name}
		if err == nil && !f.dryRun {
			entry, err = c.probe(ctx, runner, own)
		}
		requests, run.Policies = append(requests, own...), append(run.Policies, entry)
	}
	return requests, err
}

// needs returns the suite that any of the contestants is bound to, and the jobs that keep them busy; either may be zero.
func needs(contestants []*contestant) (suite string, jobs int) {
	for _, c := range contestants {
		if c.local != nil {
			suite, jobs = cmp.Or(suite, c.local.Suite), cmp.Or(jobs, localJobs)
		}
		if c.policyAt != nil || c.routed != nil {
			jobs = endpointJobs
		}
	}
	return suite, jobs
}

func (f *evalFlags) run(ctx context.Context) error {
	if err := f.resolveShard(); err != nil {
		return err
	}
	run, runner, requests, err := f.prepare(ctx)
	if err != nil {
		return err
	}
	return f.play(ctx, run, runner, requests, func(folder *store.Folder) (bool, error) { return printBoard([]*store.Folder{folder}, f.view) })
}

// play runs the requests that --out lacks, and has show print the results.
func (f *evalFlags) play(ctx context.Context, run *record.Run, runner *eval.Runner, requests []eval.Request, show func(*store.Folder) (incomplete bool, err error)) (err error) {
	if f.dryRun {
		return f.printForecast(run, runner, requests)
	}
	if f.out == "" {
		if f.out, err = store.NewDir("runs", time.Now()); err != nil {
			return err
		}
	}
	folder, err := store.Begin(f.out, run)
	if err != nil {
		return err
	}
	pending, err := runner.Pending(folder.Folder, requests)
	if err != nil {
		return errors.Join(err, folder.Close())
	}
	if done := len(requests) - len(pending); done > 0 {
		logf("resuming %s: %d of %d trials are done", f.out, done, len(requests))
	} else {
		logf("running %d trials into %s", len(requests), f.out)
	}
	stopped := errors.Join(f.record(ctx, runner, folder, pending), folder.Close())
	incomplete := false
	if !errors.Is(stopped, errInterrupted) {
		if incomplete, err = show(folder.Folder); err != nil {
			return errors.Join(stopped, err)
		}
	}
	if stopped == nil && !incomplete {
		return nil
	}
	return exit{statusNotRun, fmt.Errorf("%w; to go on, run the same command with --out %s",
		cmp.Or(stopped, errors.New("some trials could not be run")), f.out)}
}

func (f *evalFlags) record(ctx context.Context, runner *eval.Runner, folder *store.Writer, pending []eval.Request) (err error) {
	if len(pending) == 0 {
		return nil
	}
	if runner.Sandbox, err = f.episodes.sandbox.open(ctx); err != nil {
		return err
	}
	shown := startProgress(len(pending))
	defer shown.stop()
	return runner.Record(ctx, folder, pending, shown.add)
}
