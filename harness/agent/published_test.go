package agent

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

func TestAFrameTakesEachOffer(t *testing.T) {
	e := newEpisode()
	e.Task.Frame = &tasks.Frame{Before: "<tools></tools>\n", Guidance: "Choose.\n", After: "\nThe end."}
	preload := Offer{Skills: e.Offer.Skills[:1], Preload: true}
	for want, offer := range map[string]Offer{
		"<tools></tools>\nChoose.\n" + e.Offer.section() + "\nThe end.": e.Offer,
		"<tools></tools>\n" + preload.section() + "\nThe end.":          preload,
		"<tools></tools>\nThe end.":                                     {},
	} {
		if e.Offer = offer; e.Opening()[0].Content != want || e.Setup().Tools != nil {
			t.Error(e.Opening()[0].Content)
		}
	}
	if e.Task.Frame.Before = ""; !strings.Contains(e.Opening()[0].Content, `"name":"exec"`) {
		t.Error("nothing describes the tools:", e.Opening()[0].Content)
	}
}

func TestAFramesDirectoryIsWhereEachShellStarts(t *testing.T) {
	e := newEpisode(exec("pwd; cd /"), call("write", `{"path": "new", "content": "x"}`), exec("pwd; exit"), exec("cat new"))
	e.Task.Frame = &tasks.Frame{Workdir: "/tmp"}
	if _, results := play(t, e); !strings.Contains(results[0], `"/tmp\n"`) || !strings.Contains(results[2], `"/\n"`) || !strings.Contains(results[3], `"x"`) {
		t.Error(results)
	}
}

func TestPublishedReadsAreThoseSpelled(t *testing.T) {
	e := newEpisode(
		exec("cat /root/.claude/skills/r*/SKILL.md"),
		exec("echo /root/.codex/skills/wrong/readme.md /root/.claude/skills/wrong/SKILL.md"),
		call("read", `{"path": "\/root\/.claude\/skills\/Right\/SKILL.md"}`),
		call("browse", `{"url": "/root/.claude/skills/right/SKILL.md"}`),
	)
	e.AsPublished = true
	if trial, _ := play(t, e); fmt.Sprint(trial.Reads) != "[{{wrong misleading} 2 0} {{Right irrelevant} 3 0} {{right oracle} 4 0}]" {
		t.Error(trial.Reads)
	}
}

// twoSteps is a driver with a directory of its own choosing, which passes any agent after a second step.
type twoSteps struct{}

func (twoSteps) Begin(ctx context.Context, attempt *tasks.Attempt) (tasks.Grade, error) {
	attempt.Workdir = "/chosen"
	graded := 0
	return func(_ context.Context, transcript []record.Message) (tasks.Verdict, error) {
		if graded++; graded == 1 {
			return tasks.Verdict{Next: &tasks.Step{Prompt: "Go on."}}, nil
		}
		return tasks.Verdict{Reward: 1, Parts: map[string]float64{"messages": float64(len(transcript))}}, nil
	}, attempt.Open(ctx, sandbox.Spec{Workdir: attempt.Workdir, Limits: sandbox.DefaultLimits})
}

func TestEachStepHasItsOwnTurns(t *testing.T) {
	e := newEpisode(exec("true"), exec("true"), exec("true"), exec("echo 1"), exec("echo 2"), exec("echo 3"), exec("echo 4"))
	e.Task.Driver, e.MaxTurns = twoSteps{}, 3
	trial, results := play(t, e)
	if trial.Status != record.Passed || trial.Turns != 6 || trial.Parts["messages"] != 15 || trial.Messages[8].Content != "Go on." ||
		!strings.Contains(results[2], "the step ended before this call") || !strings.Contains(trial.Messages[0].Content, "/chosen") {
		t.Errorf("%+v", trial)
	}
}
