//go:build real

package swe

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"skillslate/results/record"
)

// A dialect is how a runner prints a test, and how a list names it. %[1]d is the test's number.
type dialect struct {
	parser         string
	names          [][2]string // as printed, and as listed
	passes, others []string    // lines, with %s for the name
}

var (
	summaryPasses = []string{"PASSED %s", "XFAIL %s - known"}
	summaryOthers = []string{"FAILED %s - assert 1 - 2", "ERROR %s", "SKIPPED [1] %s: no", "PASSED %s\nERROR %[1]s - teardown", "  PASSED %s", ""}
	plainNames    = [][2]string{{"t.py::test_%d", "t.py::test_%d"}, {"t.py::test_%d[a b]", "t.py::test_%d[a"}}

	dialects = []dialect{
		{"pytest", plainNames, summaryPasses, summaryOthers},
		{"pytest_options", append(plainNames, [2]string{"t.py::test_%d[/tmp/a/b]", "t.py::test_%d[/b]"}), summaryPasses, summaryOthers},
		{"matplotlib", append(plainNames, [2]string{"t.py::test_%d[MouseButton.LEFT]", "t.py::test_%d[1]"}), summaryPasses, summaryOthers},
		{"pytest_v2", plainNames, []string{"PASSED %s", "\x1b[32mPASSED\x1b[0m %s", "%s PASSED"}, []string{"FAILED %s - no", "%s FAILED", "%s SKIPPED", ""}},
		{"seaborn", plainNames[:1], []string{"PASSED %s", "%s PASSED [ 10%%]"}, []string{"FAILED %s - no", ""}},
		{
			"django", [][2]string{{"test_%d (a.B)", "test_%d (a.B)"}, {"Thing %d holds.", "Thing %d holds."}},
			[]string{"%s ... ok", "%s ... System check identified no issues (0 silenced).\nok"}, []string{"%s ... FAIL", "%s ... ERROR", "%s ... skipped 'no'", "%s ... expected failure", ""},
		},
		{"sympy", [][2]string{{"test_%d", "test_%d"}}, []string{"%s ok", "%s ok    [OK]\n%[1]s ok"}, []string{"%s F", "%s E", "%s f", "%s ok   [OK]", ""}},
	}
)

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (d dialect) draw(random *rand.Rand) (log string, listed []string) {
	for i := range 4 {
		name, line := pick(random, d.names), pick(random, d.passes)
		if random.IntN(5) == 0 {
			line = pick(random, d.others)
		}
		if listed = append(listed, fmt.Sprintf(name[1], i)); line != "" {
			log += fmt.Sprintf(line, fmt.Sprintf(name[0], i)) + "\n"
		}
	}
	return log, listed
}

func TestRealGradesAgreeWithSWEBench(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var cases []string
	var ours []bool
	for _, d := range dialects {
		for range 500 {
			log, listed := d.draw(random)
			verdict, err := (&driver{Parser: d.parser, FailToPass: listed[:2], PassToPass: listed[2:]}).judge(log)
			if err != nil {
				t.Fatal(err)
			}
			cases = append(cases, record.JSON(map[string]any{"parser": d.parser, "log": log, "FAIL_TO_PASS": listed[:2], "PASS_TO_PASS": listed[2:]}))
			ours = append(ours, verdict.Passed())
		}
	}
	peer := exec.CommandContext(t.Context(), os.Getenv("SWEBENCH_PYTHON"), "testdata/peer.py")
	peer.Stdin, peer.Stderr = strings.NewReader(strings.Join(cases, "\n")), os.Stderr
	out, err := peer.Output()
	theirs := strings.Fields(string(out))
	if err != nil || len(theirs) != len(cases) {
		t.Fatal("SWEBENCH_PYTHON:", err)
	}
	for i, resolved := range theirs {
		if resolved != fmt.Sprint(ours[i]) {
			t.Fatalf("SWE-bench says %s of %s", resolved, cases[i])
		}
	}
	t.Logf("%d logs, %d of them resolved", len(cases), strings.Count(string(out), "true"))
}
