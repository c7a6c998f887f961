package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/policy"
	"skillslate/harness/policy/endpoint"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/claw"
)

// judgeTokens is Claw-Eval's limit of a judge's reply.
const judgeTokens = 8192

// clawFlags say how Claw-Eval tasks are run and graded.
type clawFlags struct {
	judge, image string
	ownGraders   bool
	baseURL      func() string

	judgeAt *endpoint.Endpoint
}

func (c *clawFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.judge, "judge", "", "the `MODEL` that scores Claw-Eval's rubrics, as "+endpoint.Prefix+"MODEL[@URL[#KEY_VARIABLE]]")
	flags.StringVar(&c.image, "claw-image", "", "run Claw-Eval tasks in this `IMAGE` (default: one built on python:3.11-slim)")
	flags.BoolVar(&c.ownGraders, "claw-graders", false, "grade every Claw-Eval task by its grader.py, as Claw-Eval does (default: only those with no scoring components, as the paper does)")
	c.baseURL = func() string {
		url, _ := flags.GetString("base-url") // not every command has it
		return url
	}
}

func (c *clawFlags) options() (claw.Options, error) {
	options := claw.Options{Image: c.image, OwnGraders: c.ownGraders}
	if c.judge == "" {
		return options, nil
	}
	if !strings.HasPrefix(c.judge, endpoint.Prefix) {
		return options, fmt.Errorf("no judge %q: use %sMODEL", withoutAddress(c.judge), endpoint.Prefix)
	}
	server, err := endpoint.ParseServer(c.judge, c.baseURL(), os.Getenv)
	if err != nil {
		return options, fmt.Errorf("--judge: %w", err)
	}
	if c.judgeAt == nil {
		c.judgeAt = endpoint.New(server, endpoint.Options{Logf: logf})
	}
	options.JudgeName = endpoint.Prefix + server.Model
	options.Judge = func(ctx context.Context, system, user string) (string, error) {
		reply, err := c.judgeAt.Ask(ctx, endpoint.Question{System: system, User: user, MaxTokens: judgeTokens})
		return reply.Content, err
	}
	return options, nil
}

// probe tries the judge if any of the tasks needs it, and names it in the note under the run's tables.
func (c *clawFlags) probe(ctx context.Context, planned []tasks.Planned, run *record.Run) error {
	if c.judgeAt == nil || !slices.ContainsFunc(planned, func(p tasks.Planned) bool { return claw.NeedsJudge(p.Task) }) {
		return nil
	}
	run.Note = strings.TrimSpace(fmt.Sprintf("%s\nClaw-Eval's rubrics were scored by %s.", run.Note, withoutAddress(c.judge)))
	logf("probing the judge, %s", withoutAddress(c.judge))
	err := c.judgeAt.ProbeAsk(ctx, endpoint.Question{System: "This is a test.", User: "Reply with the one word OK.", MaxTokens: judgeTokens})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, policy.ErrRefused):
		return fmt.Errorf("--judge: %w", err)
	}
	return exit{statusNotRun, fmt.Errorf("--judge: %w", err)}
}
