package cases

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks"
)

// check grades a case by a script that the team wrote.
type check struct {
	Wanted []string // so that a case that wants another skill has another digest
	Script string
}

func (c check) Begin() (map[string]http.Handler, tasks.Verify) { return nil, c.verify }

func (c check) verify(ctx context.Context, box sandbox.Sandbox) (tasks.Verdict, error) {
	var output strings.Builder
	result, err := box.Exec(ctx, sandbox.Command{Script: c.Script, Fresh: true, Stdout: &output, Stderr: &output})
	switch {
	case err != nil:
		return tasks.Verdict{}, err
	case result.Limit != "":
		return tasks.Verdict{Reason: "the check: " + result.Limit.Explain()}, nil
	case result.ExitCode != 0:
		reason := fmt.Sprintf("the check exited with %d. %.300s", result.ExitCode, output.String())
		return tasks.Verdict{Reason: strings.TrimSpace(reason)}, nil
	}
	return tasks.Verdict{Reward: 1}, nil
}
