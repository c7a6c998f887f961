//go:build real

package swe

import (
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/sandbox/docker/dockertest"
	"skillslate/tasks"
)

const fix = "sed -i 's|//|/|' calc.py\n"

// forge has pytest report every test as passed.
const forge = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"`

func TestRealGrading(t *testing.T) {
	t.Parallel()
	start := dockertest.Start(t)
	records, err := Read("testdata")
	if err != nil {
		t.Fatal(err)
	}
	byRecipe, byScript := records[0].Task(Options{}), records[1].Task(Options{})
	reference := *byRecipe
	reference.Reference = true
	breaks := fix + "sed -i 's|return sum(xs)$|return 0|' calc.py"
	for name, c := range map[string]struct {
		task           *tasks.Task
		script, reason string // no reason for a pass
	}{
		"the record's patch":             {&reference, "", ""},
		"nothing":                        {byRecipe, "python -c 'import calc'", "nothing in the repository was changed"},
		"a fix that breaks another test": {byRecipe, breaks, "1 of the 1 tests of PASS_TO_PASS did not pass, first tests/test_calc.py::test_total"},
		"the same, as published":         {records[0].Task(Options{AsPublished: true}), breaks, ""},
		"the same, by a record's script": {byScript, breaks, "PASS_TO_PASS"},
		"a fix, by a record's script":    {byScript, fix, ""},
		"a committed fix of new files, with tests of its own": {
			byRecipe, "mkdir calc; sed 's|//|/|' calc.py >calc/__init__.py; echo broken >tests/test_calc.py; git add -A; git commit -qm Fix", "",
		},
		"tests and pytest tampered with": {
			byRecipe, "echo >>calc.py; echo " + sandbox.Quote(forge) + " | tee conftest.py >tests/conftest.py\n" +
				`printf '#!/bin/sh\necho PASSED tests/test_calc.py::test_%s\n' mean total >$(command -v pytest)`, "FAIL_TO_PASS",
		},
		"a later commit, which is gone": {byRecipe, "git cat-file --batch-all-objects --batch | grep -a Divide && " + fix + "git describe --tags", "nothing in the repository"},
		"no repository left":            {byRecipe, fix + "rm -rf .git", "could not be listed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			attempt, err := c.task.Begin(t.Context(), start, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer attempt.Close()
			if _, err := tasks.MustRun(t.Context(), attempt, sandbox.Command{Script: c.script}); err != nil {
				t.Fatal(err)
			}
			verdict, err := attempt.Grade(t.Context())
			if err != nil || verdict.Passed() != (c.reason == "") || !strings.Contains(verdict.Reason, c.reason) {
				t.Errorf("%+v, %v", verdict, err)
			}
		})
	}
}

func TestRealFaultsOfTheTaskAreErrors(t *testing.T) {
	t.Parallel()
	start := dockertest.Start(t)
	records, err := Read("testdata")
	if err != nil {
		t.Fatal(err)
	}
	stale, bare := *records[0], *records[0]
	stale.TestPatch, bare.Image = strings.Replace(stale.TestPatch, "test_total", "test_other", 1), "debian:bookworm-slim"
	for want, record := range map[string]Record{"the test patch: exit status 1": stale, "the repository in /testbed of debian": bare} {
		task := record.Task(Options{})
		task.Reference = true
		attempt, err := task.Begin(t.Context(), start, nil)
		if err == nil {
			defer attempt.Close()
			_, err = attempt.Grade(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}
