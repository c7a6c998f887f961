package tasks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/sandbox"
)

// An Attempt is a task set up in a sandbox of its own. Its user closes it.
type Attempt struct {
	sandbox.Sandbox
	Task    *Task
	Start   sandbox.Start // for a verifier that needs a second sandbox
	Offered []Entry
	Workdir string // where the agent starts, once the sandbox is open

	skills  map[string]sandbox.Tree
	grade   Grade
	closers []func() error
	endings []Ending
}

// An Ending is a task's service that can end the episode, as a game does once it is won or lost.
type Ending interface{ Over() bool }

// Over reports whether a service has ended the episode.
func (a *Attempt) Over() bool { return slices.ContainsFunc(a.endings, Ending.Over) }

// ErrCannotRun marks the error of a task with obstacles, which trying again does not mend.
var ErrCannotRun = errors.New("the task cannot be run")

// Obstructed returns an [ErrCannotRun] that says why, or nil.
func (t *Task) Obstructed() error {
	switch {
	case len(t.Obstacles) > 0:
		return fmt.Errorf("%w: %s", ErrCannotRun, strings.Join(t.Obstacles, "; "))
	case t.Reference && !t.HasSolution():
		return fmt.Errorf("%w: it has no solution to play", ErrCannotRun)
	}
	return nil
}

// Begin starts a sandbox with the task's files and services, and the skills on offer.
func (t *Task) Begin(ctx context.Context, start sandbox.Start, offered []Entry) (_ *Attempt, err error) {
	if err := t.Obstructed(); err != nil {
		return nil, err
	}
	attempt := &Attempt{Task: t, Start: start, Offered: offered}
	if attempt.skills, err = mountSkills(offered); err != nil {
		return nil, err
	}
	driver := t.Driver
	if driver == nil {
		driver = plain{}
	}
	if attempt.grade, err = driver.Begin(ctx, attempt); err != nil {
		return nil, errors.Join(fmt.Errorf("setting up the task: %w", err), attempt.Close())
	}
	return attempt, nil
}

// Open starts the agent's sandbox, with the skills on offer.
func (a *Attempt) Open(ctx context.Context, spec sandbox.Spec) error {
	spec.ReadOnly = a.skills
	for _, service := range spec.Services {
		if ending, ends := service.(Ending); ends {
			a.endings = append(a.endings, ending)
		}
	}
	box, err := a.Start(ctx, spec)
	if err != nil {
		return fmt.Errorf("starting the sandbox: %w", err)
	}
	a.Sandbox, a.Workdir = box, box.Info().Workdir
	a.OnClose(box.Close)
	return nil
}

// OnClose adds to what Close does. The last to be added goes first.
func (a *Attempt) OnClose(closer func() error) { a.closers = append(a.closers, closer) }

// Close ends the sandbox, and whatever else the driver started.
func (a *Attempt) Close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	a.closers = nil
	return err
}

func mountSkills(offered []Entry) (map[string]sandbox.Tree, error) {
	if len(offered) == 0 {
		return nil, nil
	}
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
	return map[string]sandbox.Tree{SkillsRoot: skills}, nil
}

// Grade judges what the agent left, and for some formats what it said.
func (a *Attempt) Grade(ctx context.Context, transcript ...record.Message) (Verdict, error) {
	verdict, err := a.grade(ctx, transcript)
	if err == nil && !(verdict.Reward >= 0 && verdict.Reward <= 1) { //nolint:staticcheck // in this form, NaN fails too
		err = fmt.Errorf("a reward of %v is not from 0 to 1", verdict.Reward)
	}
	if err != nil {
		return Verdict{}, fmt.Errorf("the verifier: %w", err)
	}
	return verdict, nil
}

// MustRun runs a command of ours in a fresh shell and returns its output. Any status but 0 is an error.
func MustRun(ctx context.Context, box sandbox.Sandbox, cmd sandbox.Command) (string, error) {
	output, fault, err := TryRun(ctx, box, cmd)
	if err == nil && fault != "" {
		err = errors.New(fault)
	}
	return output, err
}

// TryRun is MustRun for a command that may fail through what the agent did. fault says how, if it did.
func TryRun(ctx context.Context, box sandbox.Sandbox, cmd sandbox.Command) (output, fault string, err error) {
	var stdout, stderr strings.Builder
	cmd.Fresh, cmd.Stdout, cmd.Stderr = true, &stdout, &stderr
	result, err := box.Exec(ctx, cmd)
	if result.Limit != "" {
		fault = result.Limit.Explain()
	} else if result.ExitCode != 0 {
		fault = fmt.Sprintf("exit status %d: %.300s", result.ExitCode, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), fault, err
}

// plain drives a task of files, a script and a grader.
type plain struct{}

func (plain) Begin(ctx context.Context, attempt *Attempt) (Grade, error) {
	task := attempt.Task
	services, verify := task.Grader.Begin()
	err := attempt.Open(ctx, sandbox.Spec{Workdir: task.Workdir, Services: services, Limits: sandbox.DefaultLimits})
	if err == nil {
		err = attempt.Put(ctx, task.Workdir, task.Files)
	}
	if err == nil && task.Setup != "" {
		_, err = MustRun(ctx, attempt, sandbox.Command{Script: task.Setup})
	}
	return func(ctx context.Context, _ []record.Message) (Verdict, error) {
		if err := attempt.Freeze(ctx); err != nil {
			return Verdict{}, fmt.Errorf("freezing the sandbox: %w", err)
		}
		return verify(ctx, attempt.Sandbox)
	}, err
}
