// Package replay plays a run's recorded replies again, with no model, and finds where its records differ from what then happens.
package replay

import (
	"context"
	"fmt"
	"slices"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/harness/policy"
	"skillslate/harness/skill0"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks"
)

// A Replay is of one run folder.
type Replay struct {
	Folder *store.Folder
	Runner *eval.Runner    // with the run's settings
	Tasks  []tasks.Planned // in the order of run.json
	// Solves tells which policies play a task's own solution.
	Solves func(policy string) bool
	// SameSandbox says that the sandbox is the run's very version, so that WebAssembly must give the same output.
	SameSandbox bool
}

// A Finding is a trial that was not confirmed.
type Finding struct {
	Run string `json:"run"`
	record.Key
	Differences []string `json:"differences,omitempty"`
	Error       string   `json:"error,omitempty"` // why it could not be run again
}

// Run replays graded trials of the folder, and returns those that it cannot confirm, in their order. It calls done with each new trial.
func (r *Replay) Run(ctx context.Context, trials []record.Trial, done func(record.Trial)) ([]Finding, error) {
	findings, requests, positions := make([]Finding, len(trials)), make([]eval.Request, len(trials)), map[record.Key]int{}
	for i, trial := range trials {
		requests[i], positions[trial.Key] = r.request(trial), i
	}
	for again, err := range r.Runner.Run(ctx, requests) {
		if err != nil {
			return nil, err
		}
		done(again)
		at := positions[again.Key]
		findings[at] = r.examine(trials[at], again)
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Differences == nil && f.Error == "" }), nil
}

func (r *Replay) examine(recorded, again record.Trial) Finding {
	finding := Finding{Run: r.Folder.Dir, Key: recorded.Key}
	var err error
	switch recorded.Messages, err = r.Folder.Transcript(recorded); {
	case err != nil:
		finding.Differences = []string{err.Error()}
	case again.Status == record.Error:
		finding.Error = again.Detail
	default:
		finding.Differences = differences(recorded, again, r.SameSandbox)
	}
	return finding
}

func (r *Replay) request(trial record.Trial) eval.Request {
	played := recording{r.Folder, trial}
	request := eval.Request{
		Player: &eval.Player{Name: trial.Policy, Policy: played, Router: played, Reranker: played},
		Task:   r.Tasks[r.Folder.Position(trial.Key)].Task, Condition: eval.Condition(trial.Condition), Repeat: trial.Repeat,
	}
	if r.Folder.Run.Settings.Reshuffle {
		request.Draw = trial.Repeat
	}
	policies := r.Folder.Run.Policies
	entry := policies[slices.IndexFunc(policies, func(p record.Policy) bool { return p.Name == trial.Policy })] // the folder has checked that
	if entry.Skill != "" {
		request.Task = skill0.Given(request.Task, entry.Skill)
	}
	if r.Solves(entry.Unaided()) {
		request.Player.Policy = reference{played}
	}
	return request
}

// A recording is the policy and the router that do what they did in one trial.
type recording struct {
	folder *store.Folder
	trial  record.Trial
}

type reference struct{ recording }

func (reference) PlaysSolution() {}

func (r recording) Route(_ context.Context, _ string, candidates []tasks.Entry) (int, error) {
	chosen := func(entry tasks.Entry) bool { return r.trial.Routed != nil && entry.ID == r.trial.Routed.Skill }
	if at := slices.IndexFunc(candidates, chosen); at >= 0 {
		return at, nil
	}
	return policy.NoChoice, nil
}

func (r recording) Start(context.Context, policy.Setup) (policy.Chat, error) {
	messages, _ := r.folder.Transcript(r.trial) // one that is lost has no replies, and examine reports it
	return script(messages), nil
}

type script []record.Message

// errEnded stops an episode where the recording stops, as a context or a clock did then.
var errEnded = fmt.Errorf("the recording has no more replies: %w", policy.ErrOverflow)

func (s script) Reply(_ context.Context, messages []record.Message) (policy.Reply, error) {
	if len(messages) >= len(s) || s[len(messages)].Role != record.Assistant {
		return policy.Reply{}, errEnded
	}
	reply := s[len(messages)]
	if slices.ContainsFunc(reply.Calls, record.Call.InText) {
		reply.Calls = agent.ParseCalls(reply.Content) // so that what the model wrote is what is run
	}
	return policy.Reply{Message: reply}, nil
}
