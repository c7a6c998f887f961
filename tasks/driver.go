package tasks

import (
	"context"

	"skillslate/results/record"
	"skillslate/sandbox"
)

// A Driver runs the tasks of an outside format. Its JSON encoding is part of the task's [Task.Digest],
// so that holds what decides a result, and no path or secret of the host.
type Driver interface {
	// Begin opens the attempt's sandbox with [Attempt.Open], readies it for the agent, and returns what grades it.
	Begin(ctx context.Context, attempt *Attempt) (Grade, error)
}

// Equipped is a [Driver] that can tell beforehand what sandboxes it starts, so that what they lack is found before a run.
type Equipped interface{ Specs() []sandbox.Spec }

// Grade judges an attempt, given all its messages so far. The agent's processes are still there, since some tasks
// test a server that it started: a Grade that has no need of them freezes the sandbox first. An error is no score.
type Grade func(ctx context.Context, transcript []record.Message) (Verdict, error)
