package cli

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

const (
	maxJobs        = 4096
	maxPromptBytes = 1 << 20
)

// episodeFlags say how episodes are run, in evaluation and in training alike.
type episodeFlags struct {
	sandbox    sandboxFlag
	jobs       int
	promptFile string
	settings   record.Settings
}

func (e *episodeFlags) register(cmd *cobra.Command, defaultJobs string) {
	flags := cmd.Flags()
	e.sandbox.register(cmd)
	flags.Var(within(&e.jobs, 1, maxJobs), "jobs", "trials at once (default: "+defaultJobs+")")
	flags.Var(within(&e.settings.MaxTurns, 1, 10_000), "max-turns", "model calls in a trial (default: the task's limit)")
	flags.Var(within(&e.settings.MaxTokens, 1, 10_000_000), "max-tokens", "tokens in a reply (default: the task's limit)")
	flags.StringVar(&e.promptFile, "prompt", "", "a `FILE` that replaces the system prompt; the skills go at its {{skills}}, or at its end")
}

// runner returns one with no sandbox yet, and completes the settings that run.json gets.
func (e *episodeFlags) runner(suite *tasks.Suite, defaultJobs int) (runner *eval.Runner, err error) {
	if suite.AsPublished && e.promptFile != "" {
		return nil, errors.New("--as-published uses the pack's prompts, so it does not go with --prompt")
	}
	runner = newRunner(suite)
	runner.Jobs, runner.Seed = cmp.Or(e.jobs, defaultJobs, runner.Jobs), e.settings.Seed
	runner.Settings.MaxTurns, runner.Settings.MaxTokens = e.settings.MaxTurns, e.settings.MaxTokens
	if e.settings.Sandbox, err = e.sandbox.resolve(suite); err == nil && e.promptFile != "" {
		runner.Settings.Prompt, err = readPrompt(e.promptFile)
	}
	e.settings.Prompt = string(runner.Settings.Prompt)
	if e.settings.AsPublished = suite.AsPublished; suite.AsPublished {
		e.settings.Prompt = "" // each task has its own, in its digest
	}
	return runner, err
}

// newRunner returns a runner with a suite's own settings, and no sandbox yet.
func newRunner(suite *tasks.Suite) *eval.Runner {
	runner := &eval.Runner{Jobs: runtime.GOMAXPROCS(0), Logf: logf, Settings: agent.Settings{Prompt: agent.DefaultPrompt}}
	if suite.Terse {
		runner.Settings = agent.Settings{Prompt: agent.TersePrompt, Terse: true}
	} else if slices.ContainsFunc(suite.Tasks(), func(task *tasks.Task) bool { return task.Driver != nil }) {
		runner.Settings = agent.Settings{Prompt: agent.ContainerPrompt, AsPublished: suite.AsPublished}
	}
	return runner
}

func readPrompt(path string) (agent.Prompt, error) {
	text, err := skill.ReadText(path, maxPromptBytes)
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", fmt.Errorf("--prompt %s: %w", path, err)
	}
	return agent.Prompt(text), nil
}

// reportGaps tells, before a run spends anything, of the tasks that it leaves out and of those that will be errors.
func reportGaps(suite *tasks.Suite, planned []tasks.Planned) {
	const most = 10
	gaps := slices.Clone(suite.Missing)
	for _, task := range planned {
		gaps = append(gaps, about(task.Task, task.Obstacles...)...)
	}
	for _, gap := range gaps[:min(len(gaps), most)] {
		logf("cannot be run: %s", gap)
	}
	if len(gaps) > most {
		logf("and %d more, which tasks check --dry-run lists", len(gaps)-most)
	}
}
