package harbor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

// A trial is one attempt at a plan.
type trial struct {
	*plan
	attempt *tasks.Attempt
	box     *box
	rewards []Rewards // of the stages that are over
	reasons []string  // why any of them fell short
}

// Begin implements [tasks.Driver].
func (p *plan) Begin(ctx context.Context, attempt *tasks.Attempt) (_ tasks.Grade, err error) {
	if err := attempt.Open(ctx, p.agentSpec(attempt.Task.Reference)); err != nil {
		return nil, err
	}
	t := &trial{plan: p, attempt: attempt}
	if t.box, err = p.furnish(ctx, attempt.Sandbox, p.machine); err != nil {
		return nil, err
	}
	if err := p.machine.Health.await(ctx, asImageUser{t.box}); err != nil {
		return nil, err
	}
	if err := t.replaceSkills(ctx); err != nil {
		return nil, err
	}
	return t.grade, t.prepare(ctx, p.stages[0])
}

// asImageUser is a sandbox whose commands are not the agent's, and so run as the image's user unless they name one.
type asImageUser struct{ sandbox.Sandbox }

func (a asImageUser) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	cmd.User = cmp.Or(cmd.User, a.Info().ImageUser)
	return a.Sandbox.Exec(ctx, cmd)
}

// prepare readies the container for a stage's agent.
func (t *trial) prepare(ctx context.Context, s stage) error {
	if files := path.Join(s.dir, stepFiles); s.Name != "" {
		if err := t.upload(ctx, t.box, t.attempt.Workdir, files); err != nil {
			return err
		}
		if t.Folder.has(path.Join(files, setupScript)) {
			setup := sandbox.Command{Script: "bash ./" + setupScript, Daemon: true, Timeout: t.machine.BuildTimeout.duration()}
			if _, err := tasks.MustRun(ctx, t.box, setup); err != nil {
				return fmt.Errorf("%s of step %s: %w", setupScript, s.Name, err)
			}
		}
	}
	if err := s.Health.await(ctx, t.box); err != nil {
		return err
	}
	return t.box.connect(ctx, s.Agent.Mode)
}

// advance prepares the next stage, once the last one's tests have been cleared away.
func (t *trial) advance(ctx context.Context, next stage) error {
	t.box.testsInImage = false
	if err := t.box.connect(ctx, t.machine.Mode); err != nil {
		return err
	}
	// A command in the agent's shell wakes the processes that grading paused.
	if _, err := t.box.Exec(ctx, sandbox.Command{Script: ":"}); err != nil {
		return err
	}
	return t.prepare(ctx, next)
}

// grade scores the stage in hand, and moves on to the next if there is one and the score allows it.
func (t *trial) grade(ctx context.Context, _ []record.Message) (verdict tasks.Verdict, err error) {
	s := t.stages[len(t.rewards)]
	if t.attempt.Task.Reference {
		if err := t.solve(ctx, s); err != nil {
			return verdict, err
		}
	}
	rewards, err := t.verify(ctx, s)
	if err != nil {
		return verdict, err
	}
	t.rewards = append(t.rewards, rewards)
	if verdict, err = t.verdict(); err != nil || len(t.rewards) == len(t.stages) || !rewards.reach(s.MinReward) {
		return verdict, err
	}
	next := t.stages[len(t.rewards)]
	_, fault, err := tasks.TryRun(ctx, t.box, sandbox.Command{Script: emptied(verifierLogs) + " && rm -rf /" + t.tests, User: root})
	if err != nil {
		return verdict, err
	} else if fault != "" {
		return t.forfeit(next, fault)
	}
	verdict.Next = &tasks.Step{Prompt: next.prompt, Time: next.Agent.Timeout.duration()}
	return verdict, t.advance(ctx, next)
}

// forfeit fails the stages that are left, in a container that the agent has broken.
func (t *trial) forfeit(next stage, fault string) (tasks.Verdict, error) {
	t.note(next, "the agent left no way to start it (%s)", fault)
	for range t.stages[len(t.rewards):] {
		t.rewards = append(t.rewards, Rewards{mainReward: 0})
	}
	return t.verdict()
}

func (t *trial) verdict() (verdict tasks.Verdict, err error) {
	total := mean(t.rewards)
	if t.manifest.Strategy == finalStep {
		total = t.rewards[len(t.rewards)-1]
	}
	if _, plain := total[mainReward]; !plain || len(total) > 1 {
		verdict.Parts = total
	}
	if verdict.Reward, err = total.single(); !verdict.Passed() {
		verdict.Reason = strings.Join(t.reasons, "; ")
	}
	return verdict, err
}

func (t *trial) note(s stage, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	if s.Name != "" {
		reason = "step " + s.Name + ": " + reason
	}
	t.reasons = append(t.reasons, reason)
}

// solve runs the task's own solution in the agent's place.
func (t *trial) solve(ctx context.Context, s stage) error {
	if err := t.upload(ctx, t.box, "/"+t.solution, t.solutionDir(s)); err != nil {
		return err
	}
	ended, err := t.runLogged(ctx, t.box, agentLogs+"/oracle.txt", sandbox.Command{
		Script: path.Join("/", t.solution, solveScript), Timeout: s.Agent.Timeout.duration(),
		Env: overlay(sandbox.Env{"DEBIAN_FRONTEND": "noninteractive"}, t.manifest.Solution.Env),
	})
	if ended.ExitCode != 0 {
		t.note(s, "%s: %s", solveScript, ended)
	}
	return err
}

// An ending is how a script of the task's ended, and the last of its output.
type ending struct {
	sandbox.Result
	output string
}

func (e ending) String() string {
	if e.Limit != "" {
		return e.Limit.Explain()
	}
	return strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", e.ExitCode, e.output), ": ")
}

// runLogged runs a script with its output in a file, as Harbor does.
// The output of one that may have had the host's variables is not passed on, since those are often keys.
func (t *trial) runLogged(ctx context.Context, in sandbox.Sandbox, log string, cmd sandbox.Command) (ending, error) {
	var tail strings.Builder
	cmd.Script = fmt.Sprintf("(%s\n) >%s 2>&1; status=$?; tail -c 400 %[2]s; exit $status", cmd.Script, log)
	if cmd.Fresh = true; !t.hasSecrets() {
		cmd.Stdout = &tail
	}
	result, err := in.Exec(ctx, cmd)
	return ending{result, strings.ToValidUTF8(strings.Join(strings.Fields(tail.String()), " "), "")}, err
}

func (t *trial) hasSecrets() bool {
	container := t.agentSpec(t.attempt.Task.Reference).Container
	return slices.ContainsFunc(append(container.LaterEnv, container.Env), func(env sandbox.Env) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(env)), asksHost)
	})
}
