// Package agent runs one episode: the prompt, the turns and their tool calls. Evaluation and training share it.
package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

// Settings are the user's, and the same for all episodes of a run.
type Settings struct {
	Prompt Prompt
	Terse  bool
	// AsPublished finds reads in the text of calls, as the paper's authors do, and not by the files opened.
	AsPublished bool
	MaxTurns    int // in place of the task's own limit, if not zero
	MaxTokens   int // likewise
}

// An Episode is one policy at work on one task.
type Episode struct {
	Settings
	Task   *tasks.Task
	Offer  Offer
	Policy policy.Policy
	Seed   uint64
}

type episode struct {
	Episode
	box        sandbox.Sandbox
	over       func() bool // whether the task's world has ended the episode
	trial      record.Trial
	unanswered []record.Call // of the last turn
	allowed    time.Duration // for the step at hand
	started    time.Time     // moves forward by what the server's failures cost
}

const (
	// repeatLimit turns in a row with one signature end an episode.
	repeatLimit = 3
	// callDeadline ends an episode in mid-turn, where the task's time limit is only checked between turns. A longer limit of the task's holds.
	callDeadline = 2700 * time.Second
)

// Opening returns the first two messages.
func (e Episode) Opening() []record.Message {
	return []record.Message{
		{Role: record.System, Content: e.Prompt.Render(e.Task, e.Offer)},
		{Role: record.User, Content: e.Task.Prompt},
	}
}

// Setup returns what the policy is started with.
func (e Episode) Setup() policy.Setup {
	setup := policy.Setup{MaxTokens: cmp.Or(e.MaxTokens, e.Task.Limits.MaxTokens), Seed: e.Seed, Task: e.Task}
	if e.Task.Frame == nil {
		setup.Tools = Tools
	}
	return setup
}

// Run plays the episode in a new sandbox and grades it. With an error, the trial has no status, but has what happened until then.
func (e Episode) Run(ctx context.Context, start sandbox.Start) (record.Trial, error) {
	run := &episode{Episode: e, trial: record.Trial{Slate: []record.Offer{}, Reads: []record.Read{}, Messages: e.Opening()}}
	for _, entry := range e.Offer.Skills {
		run.trial.Slate = append(run.trial.Slate, entry.Offer())
	}
	for _, entry := range e.Task.Slate.Entries {
		run.trial.Tokens.Preload += entry.Tokens()
	}
	run.trial.Tokens.Skills = e.Offer.preloadedTokens()
	attempt, err := e.Task.Begin(ctx, start, e.Offer.mounted())
	if err != nil {
		return run.trial, err
	}
	run.enter(attempt)
	verdict, err := run.playSteps(ctx, attempt)
	if err = errors.Join(err, attempt.Close()); err != nil {
		return run.trial, err
	}
	run.trial.Status, run.trial.Reward, run.trial.Detail, run.trial.Parts = record.Failed, &verdict.Reward, verdict.Reason, verdict.Parts
	if verdict.Passed() {
		run.trial.Status = record.Passed
	}
	run.trial.Rendered = rendered(run.trial)
	return run.trial, nil
}

// enter takes up the attempt's sandbox, and the directory that only its image may know.
func (e *episode) enter(attempt *tasks.Attempt) {
	e.box, e.over, e.trial.Sandbox = attempt, attempt.Over, attempt.Info().Backend
	if frame := e.Task.Frame; frame != nil && frame.Workdir != "" {
		e.box = &rehomed{Sandbox: attempt, dir: frame.Workdir}
	}
	if attempt.Workdir != e.Task.Workdir {
		task := *e.Task
		task.Workdir = attempt.Workdir
		e.trial.Messages[0].Content = e.Prompt.Render(&task, e.Offer)
	}
}

// playSteps plays and grades each of the task's steps in one conversation, and returns the last verdict.
func (e *episode) playSteps(ctx context.Context, attempt *tasks.Attempt) (tasks.Verdict, error) {
	e.started, e.allowed = time.Now(), e.Task.Limits.Time
	chat, err := e.Policy.Start(ctx, e.Setup())
	if err != nil {
		return tasks.Verdict{}, err
	}
	for {
		if e.trial.Stop, err = e.play(ctx, chat); err != nil {
			return tasks.Verdict{}, err
		}
		if choice, only := e.Task.Grader.(tasks.Choice); only {
			return choice.Judge(e.trial.Choice()), nil
		}
		verdict, err := attempt.Grade(ctx, e.trial.Messages...)
		if err != nil || verdict.Next == nil {
			return verdict, err
		}
		// Servers refuse a history in which a call has no result.
		for _, call := range e.unanswered {
			e.addResult(call, record.JSON(result{"error": "the step ended before this call was run"}))
		}
		e.trial.Messages = append(e.trial.Messages, record.Message{Role: record.User, Content: verdict.Next.Prompt})
		e.unanswered, e.started, e.allowed = nil, time.Now(), cmp.Or(verdict.Next.Time, e.Task.Limits.Time)
	}
}

func (e *episode) play(ctx context.Context, chat policy.Chat) (record.Stop, error) {
	lastSignature, repeats, idle := "", 0, false
	for range cmp.Or(e.MaxTurns, e.Task.Limits.Turns) {
		if time.Since(e.started) > e.allowed {
			return record.TimeLimit, nil
		}
		message, err := e.ask(ctx, chat, idle)
		if errors.Is(err, policy.ErrOverflow) {
			return record.ContextOverflow, nil
		} else if err != nil {
			return "", err
		}
		stillThinking := message.CutOff && strings.TrimSpace(message.Content) == ""
		if len(message.Calls) == 0 && e.Task.ChoiceOnly() && !stillThinking {
			return record.Chosen, nil
		}
		if len(message.Calls) == 0 && idle {
			return record.Finished, nil
		}
		idle = len(message.Calls) == 0
		if current := signature(message); current != lastSignature {
			lastSignature, repeats = current, 0
		}
		if repeats++; repeats == repeatLimit {
			return record.Repetition, nil
		}
		for i, call := range message.Calls {
			if time.Since(e.started) > max(callDeadline, e.allowed) {
				return record.TimeLimit, nil
			}
			if err := e.answer(ctx, call, i); err != nil {
				return "", err
			}
		}
		if e.over() {
			return record.Finished, nil
		}
		if len(e.trial.Reads) > 0 && e.Task.ChoiceOnly() {
			return record.Chosen, nil
		}
	}
	return record.TurnLimit, nil
}

// ask plays the model's part of a turn. An agent that made no call in its last is first asked to check its work.
func (e *episode) ask(ctx context.Context, chat policy.Chat, idle bool) (record.Message, error) {
	if idle {
		check := record.Message{Role: record.User, Content: lastCheck}
		if e.Terse {
			check.Content = TerseLastCheck
		}
		e.trial.Messages = append(e.trial.Messages, check)
	}
	reply, err := chat.Reply(ctx, visible(e.trial.Messages))
	e.trial.Tokens.Prompt += reply.PromptTokens
	e.trial.Tokens.Completion += reply.CompletionTokens
	e.trial.Retries += reply.Retries
	e.started = e.started.Add(reply.Lost)
	if err != nil {
		return record.Message{}, err
	}
	e.trial.Turns++
	message := reply.Message
	if message.CutOff {
		e.trial.CutOff++
	}
	if len(message.Calls) == 0 {
		message.Calls = ParseCalls(message.Content)
	}
	message.Role, message.Calls = record.Assistant, acceptCalls(message.Calls, e.Task.Limits.CallsPerTurn, e.trial.Turns)
	e.trial.Messages, e.unanswered = append(e.trial.Messages, message), message.Calls
	if e.AsPublished {
		e.noteNamed(message.Calls)
	}
	return message, nil
}

func (e *episode) answer(ctx context.Context, call record.Call, index int) error {
	run := toolRun{box: e.box}
	content, err := run.run(ctx, call, e.Task.Limits.ResultChars)
	if err != nil {
		return err
	}
	if run.cut {
		e.trial.Cut++
	}
	if !e.AsPublished {
		e.noteReads(&run, index)
	}
	e.addResult(call, content)
	e.unanswered = e.unanswered[1:]
	return nil
}

func (e *episode) addResult(call record.Call, content string) {
	e.trial.Messages = append(e.trial.Messages, record.Message{Role: record.Tool, Content: content, CallID: call.ID})
}
