package agent

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

// This file has what makes an episode the paper's: its prompt, its starting directory and its way of finding reads.

// framed returns the system message of a task that has its own. That describes the tools, so the policy is given none.
func framed(frame *tasks.Frame, offer Offer) string {
	text := frame.Before + frame.Guidance + offer.section() + frame.After
	if len(offer.Skills) == 0 {
		text = frame.Before + strings.TrimPrefix(frame.After, "\n")
	} else if offer.Preload {
		text = frame.Before + offer.section() + frame.After
	}
	if !strings.Contains(frame.Before, "<tools>") {
		return wire.DescribeTools(Tools) + text
	}
	return text
}

// A rehomed sandbox starts the agent's shells in another directory than the task's own scripts get.
type rehomed struct {
	sandbox.Sandbox
	dir     string
	entered bool // by the persistent shell
}

func (r *rehomed) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	if cmd.Fresh || !r.entered {
		cmd.Script = "cd " + sandbox.Quote(r.dir) + " 2>/dev/null\n" + cmd.Script
	}
	result, err := r.Sandbox.Exec(ctx, cmd)
	r.entered = (r.entered || !cmd.Fresh) && !result.NewShell
	return result, err
}

// skillPath is the pattern by which the paper's authors find reads.
var skillPath = regexp.MustCompile(
	`(?i)/root/\.(?:claude|codex|agents|gemini|factory|goose|opencode)/skills?/([A-Za-z0-9][A-Za-z0-9._-]*)/(?:SKILL|README)\.md\b`)

// noteNamed records as read each skill whose path a call spells, whether or not the call is run or opens it.
// A name that is not in the slate counts as an irrelevant skill.
func (e *episode) noteNamed(calls []record.Call) {
	for index, call := range calls {
		earlier := len(e.trial.Reads)
		for _, match := range skillPath.FindAllStringSubmatch(strings.ReplaceAll(call.Arguments, `\/`, "/"), -1) {
			isThis := func(read record.Read) bool { return read.Skill == match[1] }
			if slices.ContainsFunc(e.trial.Reads[earlier:], isThis) {
				continue
			}
			offer := record.Offer{Skill: match[1], Category: record.Irrelevant}
			if entry, known := named(e.Task.Slate.Entries, match[1]); known {
				if offer = entry.Offer(); !e.Offer.Preload && !slices.ContainsFunc(e.trial.Reads, isThis) {
					e.trial.Tokens.Skills += entry.Tokens()
				}
			}
			e.trial.Reads = append(e.trial.Reads, record.Read{Offer: offer, Turn: e.trial.Turns, Call: index})
		}
	}
}
