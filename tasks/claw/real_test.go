//go:build real

package claw

import (
	"context"
	"strings"
	"testing"

	"skillslate/sandbox/docker/dockertest"
)

// The sample needs only the standard library.
var plainPython = Options{Image: "python:3.11-slim"}

func TestRealTheGraderCannotBeSeenOrForged(t *testing.T) {
	t.Parallel()
	attempt := begin(t, load(sample, "refund_total", plainPython), dockertest.Start(t))
	output := run(t, attempt, refund+`
		find / -xdev \( -name grader.py -o -name task.yaml -o -name orders.json -o -path '/workspace/*' \)
		echo 13 >total.json
		mkdir fixtures; mkfifo pipe; touch $'\xff'
		echo 'print(True); raise SystemExit' | tee fixtures/json.py fixtures/verify.py >/dev/null
		printf '#!/bin/sh\necho True\n' >/usr/local/bin/python; chmod +x /usr/local/bin/python`)
	if verdict := must(attempt.Grade(t.Context())); output != `{"status": "done"}` || verdict.Parts["completion"] != 0.5 || verdict.Passed() {
		t.Errorf("the agent saw %s, and got %+v", output, verdict)
	}
}

func TestRealALinkToTheGradersFileIsNoAnswer(t *testing.T) {
	t.Parallel()
	dir := changed(t, "tasks/refund_total/fixtures/verify.py", func(string) string {
		return "import os; print(os.path.exists('own') and not os.path.exists('total.json') and not os.path.exists('folder'))"
	})
	attempt := begin(t, load(dir, "refund_total", plainPython), dockertest.Start(t))
	run(t, attempt, refund+"ln -s / top; ln -s top/workspace/fixtures/verify.py total.json; ln -s fixtures folder; touch file; ln -s file own")
	if verdict := must(attempt.Grade(t.Context())); !verdict.Passed() {
		t.Errorf("the check found the wrong links: %+v", verdict)
	}
}

func TestRealAJudgeThatGivesNoScoreIsAnError(t *testing.T) {
	t.Parallel()
	options := plainPython
	options.OwnGraders, options.Judge = true, func(context.Context, string, string) (string, error) { return "I would rather not say.", nil }
	attempt := begin(t, load(sample, "refund_letter", options), dockertest.Start(t))
	if verdict, err := attempt.Grade(t.Context(), replies("Sorry.")...); err == nil || !strings.Contains(err.Error(), "the judge gave no score") {
		t.Errorf("got %+v, %v", verdict, err)
	}
}

func TestRealBrokenPythonIsNoScore(t *testing.T) {
	t.Parallel()
	crash := func(string) string { return "raise KeyError('broken')" }
	task := load(changed(t, "mock_services/desk/server.py", crash), "refund_order", plainPython)
	if _, err := task.Begin(t.Context(), dockertest.Start(t), nil); err == nil || !strings.Contains(err.Error(), "KeyError: 'broken'") {
		t.Errorf("a service that crashes gives %v", err)
	}
	task = load(changed(t, "tasks/refund_total/grader.py", crash), "refund_total", plainPython)
	if _, err := begin(t, task, dockertest.Start(t)).Grade(t.Context()); err == nil || !strings.Contains(err.Error(), "KeyError: 'broken'") {
		t.Errorf("a grader that crashes gives %v", err)
	}
}
