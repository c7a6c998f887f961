package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

const (
	endpointJobs   = 8
	maxJobs        = 4096
	maxRepeats     = 1000
	maxPromptBytes = 1 << 20
)

type evalFlags struct {
	suite   suiteFlags
	players playerFlags
	sandbox sandboxFlag
	view    view

	protocol, shard, promptFile, out string
	conditions                       []string
	repeats, jobs                    int
	settings                         record.Settings
}

func evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Run a protocol's trials and print the leaderboard",
		Example: `  harness eval --protocol 385
  harness eval --protocol 280 --policy openai:Qwen/Qwen3-8B --base-url http://localhost:8000/v1 --skills ./skills --out runs/qwen`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.validate(cmd.Flags().Changed); err != nil {
				return err
			}
			return f.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.protocol, "protocol", tasks.Protocol385, "385, 280, or all: every task of the suite, --repeats times")
	flags.StringSliceVar(&f.conditions, "condition", eval.Names(eval.DefaultConditions), "any of "+strings.Join(eval.Names(eval.Conditions), ", "))
	flags.StringVar(&f.out, "out", "", "the run's `DIR`; the same command resumes it (default: a new one under runs/)")
	f.players.register(cmd)
	f.suite.register(cmd)
	f.view.register(cmd, wideBoard)
	f.sandbox.register(cmd)
	flags.IntVar(&f.repeats, "repeats", 1, "trials of each task under --protocol all")
	flags.IntVar(&f.jobs, "jobs", 0, fmt.Sprintf("trials at once (default: one for each core, or %d with an endpoint)", endpointJobs))
	flags.StringVar(&f.shard, "shard", "0/1", "run only every Nth task from the Ith, as `I/N` with I from 0")
	flags.Uint64Var(&f.settings.Seed, "seed", 0, "of sampling")
	flags.BoolVar(&f.settings.Reshuffle, "reshuffle", false, "show the slate in a new order for each repeat")
	flags.IntVar(&f.settings.MaxTurns, "max-turns", 0, "model calls in a trial (default: the task's limit)")
	flags.IntVar(&f.settings.MaxTokens, "max-tokens", 0, "tokens in a reply (default: the task's limit)")
	flags.StringVar(&f.promptFile, "prompt", "", "a `FILE` that replaces the system prompt; the skills go at its {{skills}}, or at its end")
	return cmd
}

func (f *evalFlags) validate(given func(flag string) bool) (err error) {
	for _, flag := range []struct {
		name        string
		value, most int
	}{
		{"repeats", f.repeats, maxRepeats}, {"jobs", f.jobs, maxJobs},
		{"max-turns", f.settings.MaxTurns, 10_000}, {"max-tokens", f.settings.MaxTokens, 10_000_000},
	} {
		if given(flag.name) && (flag.value < 1 || flag.value > flag.most) {
			return fmt.Errorf("--%s must be from 1 to %d", flag.name, flag.most)
		}
	}
	if given("repeats") && f.protocol != tasks.ProtocolAll {
		return fmt.Errorf("--repeats goes with --protocol all; protocol %s has its own", f.protocol)
	}
	f.settings.Sandbox, err = f.sandbox.resolve()
	return err
}

func parseShard(text string, tasks int) (shard record.Shard, err error) {
	index, count, _ := strings.Cut(text, "/")
	if shard.Index, err = strconv.Atoi(index); err == nil {
		shard.Count, err = strconv.Atoi(count)
	}
	switch {
	case err != nil || shard.Index < 0 || shard.Index >= shard.Count:
		return shard, fmt.Errorf("--shard %q: use I/N, with I from 0 to N-1", text)
	case shard.Index >= tasks:
		return shard, fmt.Errorf("nothing to run: there are only %d tasks, so shard %s has none", tasks, shard)
	}
	return shard, nil
}

func (f *evalFlags) plan(suite *tasks.Suite) (plan eval.Plan, err error) {
	plan.Reshuffle = f.settings.Reshuffle
	if plan.Conditions, err = eval.ParseConditions(f.conditions); err != nil {
		return plan, err
	}
	if plan.Tasks, err = suite.Plan(f.protocol, f.repeats); err != nil {
		return plan, err
	}
	plan.Shard, err = parseShard(f.shard, len(plan.Tasks))
	return plan, err
}

func readPrompt(path string) (agent.Prompt, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("--prompt: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxPromptBytes+1))
	var text string
	if err == nil {
		text, err = skill.DecodeText(data)
	}
	if len(data) > maxPromptBytes {
		err = fmt.Errorf("over the limit of %d bytes", maxPromptBytes)
	} else if text = strings.TrimSpace(text); err == nil && text == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", fmt.Errorf("--prompt %s: %w", path, err)
	}
	return agent.Prompt(text), nil
}

// prepare checks all that can be checked without running a trial.
func (f *evalFlags) prepare(ctx context.Context) (*record.Run, *eval.Runner, []eval.Request, error) {
	contestants, err := f.players.contestants()
	if err != nil {
		return nil, nil, nil, err
	}
	suite, err := f.suite.load()
	if err != nil {
		return nil, nil, nil, err
	}
	plan, err := f.plan(suite)
	if err != nil {
		return nil, nil, nil, err
	}
	runner, err := f.runner(suite, contestants)
	if err != nil {
		return nil, nil, nil, err
	}
	run := &record.Run{
		Format: record.Format, Suite: suite.Name, SuiteSeed: f.suite.seed, Split: f.suite.split, Note: suite.Note,
		Protocol: f.protocol, Shard: plan.Shard, Conditions: eval.Names(plan.Conditions), Settings: f.settings,
	}
	run.Settings.Prompt = string(runner.Settings.Prompt)
	var requests []eval.Request
	for _, c := range contestants {
		own := plan.Requests(&c.Player)
		entry, err := c.probe(ctx, runner, own)
		if err != nil {
			return nil, nil, nil, err
		}
		requests, run.Policies = append(requests, own...), append(run.Policies, entry)
	}
	run.Tasks, err = plan.TaskInfos()
	return run, runner, requests, err
}

func (f *evalFlags) runner(suite *tasks.Suite, contestants []*contestant) (runner *eval.Runner, err error) {
	runner = newRunner(suite)
	if slices.ContainsFunc(contestants, func(c *contestant) bool { return c.policyAt != nil || c.routed != nil }) {
		runner.Jobs = endpointJobs
	}
	runner.Jobs, runner.Seed = cmp.Or(f.jobs, runner.Jobs), f.settings.Seed
	runner.Settings.MaxTurns, runner.Settings.MaxTokens = f.settings.MaxTurns, f.settings.MaxTokens
	if f.promptFile != "" {
		runner.Settings.Prompt, err = readPrompt(f.promptFile)
	}
	return runner, err
}

// newRunner returns a runner with a suite's own settings, and no sandbox yet.
func newRunner(suite *tasks.Suite) *eval.Runner {
	runner := &eval.Runner{Jobs: runtime.GOMAXPROCS(0), Logf: logf, Settings: agent.Settings{Prompt: agent.DefaultPrompt}}
	if suite.Terse {
		runner.Settings = agent.Settings{Prompt: agent.TersePrompt, Terse: true}
	}
	return runner
}

func (f *evalFlags) run(ctx context.Context) error {
	run, runner, requests, err := f.prepare(ctx)
	if err == nil && f.out == "" {
		f.out, err = store.NewDir("runs", time.Now())
	}
	if err != nil {
		return err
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
		if incomplete, err = printBoard([]*store.Folder{folder.Folder}, f.view); err != nil {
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
	if runner.Sandbox, err = f.sandbox.open(ctx); err != nil {
		return err
	}
	shown := startProgress(len(pending))
	defer shown.stop()
	return runner.Record(ctx, folder, pending, shown.add)
}
