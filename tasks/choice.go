package tasks

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"skillslate/results/record"
	"skillslate/sandbox"
)

// Choice is the [Grader] of a task that tests only which skill is read. Its episode ends once that is known.
type Choice struct {
	Wanted []string // alternatives; empty where reading nothing is right
}

// Begin finds no fault with any final state.
func (Choice) Begin() (map[string]http.Handler, Verify) {
	return nil, func(context.Context, sandbox.Sandbox) (Verdict, error) { return Verdict{Reward: 1}, nil }
}

// Judge grades what a trial chose.
func (c Choice) Judge(made record.Choice) Verdict {
	if made.Wanted = c.Wanted; made.Right() {
		return Verdict{Reward: 1}
	}
	if made.Unmade {
		return Verdict{Reason: "a limit stopped the agent before it had chosen"}
	}
	names := func(skills []string, joint string) string {
		if len(skills) == 0 {
			return "no skill"
		}
		return strings.Join(skills, joint)
	}
	return Verdict{Reason: fmt.Sprintf("read %s, and the case wants %s", names(made.Read, " and "), names(c.Wanted, " or "))}
}

// ChoiceOnly reports whether the task is graded by [Choice].
func (t *Task) ChoiceOnly() bool {
	_, is := t.Grader.(Choice)
	return is
}

// WantsNothing reports whether doing nothing passes the task.
func (t *Task) WantsNothing() bool {
	choice, is := t.Grader.(Choice)
	return is && len(choice.Wanted) == 0
}
