package tasks

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skillslate/sandbox"
)

// An Attempt is a task set up in a sandbox of its own. Its user closes it.
type Attempt struct {
	sandbox.Sandbox
	verify Verify
}

// Begin starts a sandbox with the task's files and services, and the skills on offer.
func (t *Task) Begin(ctx context.Context, start sandbox.Start, offered []Entry) (*Attempt, error) {
	spec := sandbox.Spec{Workdir: t.Workdir, Limits: sandbox.DefaultLimits}
	if len(offered) > 0 {
		skills := sandbox.Tree{}
		for _, entry := range offered {
			files, err := entry.Files()
			if err != nil {
				return nil, fmt.Errorf("skill %s: %w", entry.ID, err)
			}
			for name, file := range files {
				skills[entry.ID+"/"+name] = file
			}
		}
		spec.ReadOnly = map[string]sandbox.Tree{SkillsRoot: skills}
	}
	attempt := &Attempt{}
	spec.Services, attempt.verify = t.Grader.Begin()
	var err error
	if attempt.Sandbox, err = start(ctx, spec); err != nil {
		return nil, fmt.Errorf("starting the sandbox: %w", err)
	}
	if err := t.setUp(ctx, attempt); err != nil {
		return nil, errors.Join(fmt.Errorf("setting up the task: %w", err), attempt.Close())
	}
	return attempt, nil
}

func (t *Task) setUp(ctx context.Context, box sandbox.Sandbox) error {
	if err := box.Put(ctx, t.Workdir, t.Files); err != nil || t.Setup == "" {
		return err
	}
	var stderr strings.Builder
	result, err := box.Exec(ctx, sandbox.Command{Script: t.Setup, Fresh: true, Stderr: &stderr})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("exit status %d: %.300s", result.ExitCode, stderr.String())
	}
	return err
}

// Grade ends the agent's processes and judges what it left.
func (a *Attempt) Grade(ctx context.Context) (Verdict, error) {
	if err := a.Freeze(ctx); err != nil {
		return Verdict{}, fmt.Errorf("freezing the sandbox: %w", err)
	}
	verdict, err := a.verify(ctx, a.Sandbox)
	if err == nil && !(verdict.Reward >= 0 && verdict.Reward <= 1) { //nolint:staticcheck // in this form, NaN fails too
		err = fmt.Errorf("a reward of %v is not from 0 to 1", verdict.Reward)
	}
	if err != nil {
		return Verdict{}, fmt.Errorf("the verifier: %w", err)
	}
	return verdict, nil
}

// Passed reports whether the reward is the full one.
func (v Verdict) Passed() bool { return v.Reward >= 1 }
