package swe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLoadTakesBothFormsOfList(t *testing.T) {
	all, err := Load("testdata")
	if err != nil || len(all) != 2 {
		t.Fatal(all, err)
	}
	for _, task := range all {
		d := task.Driver.(*driver)
		if got := fmt.Sprint(d.FailToPass, d.PassToPass, task.Obstacles); got != "[tests/test_calc.py::test_mean] [tests/test_calc.py::test_total] []" {
			t.Errorf("%s: %s", task.ID, got)
		}
	}
}

func TestBadRecordsAreRefused(t *testing.T) {
	const good = `{"instance_id": "a__b-1", "problem_statement": "x"}` + "\n"
	for content, want := range map[string]string{
		"":                        "has no SWE records",
		`{"messages": []}`:        "line 1: not a SWE record",
		`{"instance_id": "a"}`:    "a has no problem_statement",
		good + good:               "line 2: a__b-1 is there twice",
		`{"FAIL_TO_PASS": "a,b"}`: "must be lists of tests, not a,b",
	} {
		path := filepath.Join(t.TempDir(), "records.jsonl")
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func touching(names ...string) (patch string) {
	for _, name := range names {
		patch += fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1,2 @@\n [case testOld]\n+[case testNew]\n", name)
	}
	return patch
}

func TestHowARecordIsRun(t *testing.T) {
	for _, c := range []struct {
		record Record
		want   string // in its image, parser, script or obstacles
	}{
		{Record{ID: "Project-MONAI__MONAI-3205"}, "xingyaoww/sweb.eval.x86_64.project-monai_s_monai-3205:latest"},
		{Record{ID: "psf__requests-1142"}, "swebench/sweb.eval.x86_64.psf_1776_requests-1142:latest pytest_options"},
		{Record{ID: "getmoto__moto-1", TestPatch: touching("tests/a b.py", "tests/data.json")}, "\npytest -rA -n0 'tests/a b.py'\n"},
		{Record{ID: "python__mypy-1", TestPatch: touching("unit/check.test")}, " '-k' 'testOld or testNew'\n"},
		{Record{ID: "django__django-1", TestPatch: touching("tests/admin/tests.py")}, "'--parallel' '1' 'admin.tests'\n"},
		{Record{ID: "a__b-1", FailToPass: testList{"t.py::x"}, PassToPass: testList{"t.py::y", "s.py::z"}}, "\npytest -rA 's.py' 't.py'\n"},
		{Record{ID: "a__b-1", LogParser: "parse_log_sphinx"}, " pytest_v2 "},
		{Record{ID: "a__b-1"}, "FAIL_TO_PASS is empty"},
		{Record{ID: "a__b-1", FailToPass: testList{"TestAdd"}}, "its tests are not pytest's"},
		{Record{ID: "a__b-1", LogParser: "parse_log_jest"}, "parse_log_jest is not supported"},
		{Record{ID: "a__b-1", EvalType: "fail_only"}, "fail_only is not supported"},
		{Record{ID: "a__b-1", TestPatch: "add a test"}, "is not a patch"},
	} {
		d, obstacles := newDriver(&c.record, Options{})
		if got := fmt.Sprintln(d.Image, d.Parser, d.Script, obstacles); !strings.Contains(got, c.want) {
			t.Errorf("%q is not in %s", c.want, got)
		}
	}
}

func TestChanges(t *testing.T) {
	for patch, want := range map[string]string{
		"diff --git a/x b/x\r\nnew file mode 100644\r\ndiff --git a/y b/y\ndeleted file mode 100644\n": "[{ x} {y }]",
		"diff --git a/old b/new\nrename from old\nrename to new\n":                                     "[{old new}]",
		`diff --git "a/\303\251.py" "b/\303\251.py"` + "\n+diff --git a/z b/z\n":                       "[{é.py é.py}]",
		"--- /dev/null\n+++ b/t.py\t2026-01-01\n@@ -0,0 +1 @@\n+x\n":                                   "[{ t.py}]",
	} {
		if got := fmt.Sprint(changes(patch)); got != want {
			t.Errorf("%q: %s", patch, got)
		}
	}
}

func TestJudge(t *testing.T) {
	d := &driver{Parser: "pytest_v2", FailToPass: []string{"t.py::new"}, PassToPass: []string{"t.py::old[a"}}
	for log, want := range map[string]string{
		"PASSED t.py::new\nPASSED t.py::old[a b]\nFAILED t.py::other - no":     "1 ",
		"XFAIL t.py::new\nt.py::old[a b] \x1b[33mSKIPPED\x1b[0m [ 50%]":        "1 ",
		"SKIPPED t.py::new\nPASSED t.py::old[a b]":                             "0 1 of the 1 tests of FAIL_TO_PASS did not pass, first t.py::new",
		"PASSED t.py::new\nPASSED t.py::old[a b]\nFAILED t.py::old[a c] - bad": "0 1 of the 1 tests of PASS_TO_PASS",
		"PASSED t.py::new":                                "0 1 of the 1 tests of PASS_TO_PASS",
		"SyntaxError: invalid syntax":                     "0 1 of the 1 tests of FAIL_TO_PASS",
		"/tmp/eval.sh: line 4: pytest: command not found": "the image cannot run the tests",
	} {
		verdict, err := d.judge("PASSED t.py::new\n" + startMark + "\n" + log + "\n" + endMark + "\nPASSED t.py::old[a b]")
		if got := fmt.Sprint(verdict.Reward, " ", verdict.Reason, err); !strings.Contains(got, want) || (err != nil) != strings.HasPrefix(want, "the image") {
			t.Errorf("%q: %s", log, got)
		}
	}
}

func TestAnyFailureInEitherListFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tests := rapid.SliceOfNDistinct(rapid.StringMatching(`t\.py::test_[a-c]{1,3}(\[[a-c]\])?`), 2, 8, rapid.ID).Draw(t, "tests")
		statuses := rapid.SliceOfN(rapid.SampledFrom([]string{passed, passed, passed, failed, errored}), len(tests), len(tests)).Draw(t, "statuses")
		log := ""
		for i, test := range tests {
			log += statuses[i] + " " + test + "\n"
		}
		parser := rapid.SampledFrom([]string{"pytest", "pytest_options", "pytest_v2", "pydantic", "seaborn", "matplotlib"}).Draw(t, "parser")
		verdict, err := (&driver{Parser: parser, FailToPass: tests[:1], PassToPass: tests[1:]}).judge(log)
		if err != nil || verdict.Passed() == slices.ContainsFunc(statuses, func(s string) bool { return s != passed }) {
			t.Fatal(verdict, err)
		}
	})
}

func FuzzLogsAndPatches(f *testing.F) {
	f.Add("FAILED a[/b/c] - d\nb ... ok\ntest_c F\nx PASSED [ 5%]\n" + touching("a.py"))
	f.Fuzz(func(t *testing.T, text string) {
		for name, parse := range parsers {
			for test, status := range parse(text) {
				if !isStatus(status) {
					t.Errorf("%s gives %q the status %q", name, test, status)
				}
			}
		}
		if len(changes(text)) > strings.Count(text, "\n")+1 {
			t.Error("more files than lines")
		}
	})
}
