package wasm_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/contract"
	"skillslate/sandbox/wasm/wasmtest"
)

func TestContract(t *testing.T) { contract.Check(t, wasmtest.Start) }

func TestScripts(t *testing.T) { contract.CheckScripts(t, wasmtest.Start, 1) }

func TestHoleCountsAgainstTheDisk(t *testing.T) {
	if result, out := run(t, "truncate -s 1T big"); result.ExitCode != 1 || !strings.Contains(out, "No space left on device") {
		t.Errorf("%+v: %s", result, out)
	}
}

func open(t *testing.T) sandbox.Sandbox {
	t.Helper()
	faulty := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("a fault") })
	box, err := wasmtest.Start(t.Context(), sandbox.Spec{Workdir: "/work", Limits: sandbox.DefaultLimits, Services: map[string]http.Handler{"80": faulty}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { box.Close() })
	return box
}

func exec(t *testing.T, box sandbox.Sandbox, cmd sandbox.Command) (sandbox.Result, string) {
	t.Helper()
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	result, err := box.Exec(t.Context(), cmd)
	if err != nil {
		t.Fatal(err)
	}
	return result, out.String()
}

func run(t *testing.T, script string) (sandbox.Result, string) {
	t.Helper()
	return exec(t, open(t), sandbox.Command{Script: script})
}

func TestTimeLimitEndsTheCommandAndItsChildren(t *testing.T) {
	box := open(t)
	const script = `trap '' TERM; (while sleep 1; do echo >> beats; done) & sleep 100; touch late`
	if result, _ := exec(t, box, sandbox.Command{Script: script, Timeout: 3500 * time.Millisecond}); result.Limit != sandbox.TimeLimit {
		t.Errorf("%+v", result)
	}
	if _, out := exec(t, box, sandbox.Command{Script: "sleep 110; wc -l *"}); out != "3 beats\n" {
		t.Errorf("afterwards: %q", out)
	}
}

func TestPromptThatIsNeverAnsweredEnds(t *testing.T) {
	t.Parallel()
	silent, writer := io.Pipe()
	defer writer.Close()
	box := open(t)
	for _, stdin := range []io.Reader{nil, silent} {
		prompt := sandbox.Command{Script: "until read -r answer; do :; done", Fresh: true, Stdin: stdin, Timeout: 10 * time.Millisecond}
		if result, _ := exec(t, box, prompt); result.Limit != sandbox.TimeLimit {
			t.Errorf("%+v", result)
		}
	}
}

func TestGarbageDoesNotCountAgainstMemory(t *testing.T) {
	t.Parallel()
	const keeps600MB = `awk 'BEGIN { s = sprintf("%1000000s", ""); for (i = 0; i < 1100; i++) a[i < 600 ? i : 0] = i s; print length(a) }'`
	if result, out := run(t, keeps600MB); out != "600\n" {
		t.Errorf("%+v: %.200s", result, out)
	}
}

func TestClockAndChanceAreTheSameInEverySandbox(t *testing.T) {
	const script = `date +%FT%R; seq 20000 | sort -R | md5sum; sleep 1m; date +%FT%T.%N; echo $RANDOM; mktemp; head -c 8 /dev/urandom | xxd -p`
	_, first := run(t, script)
	_, second := run(t, script)
	if first != second || !strings.HasPrefix(first, "2026-03-16T09:00\n") || !strings.Contains(first, "2026-03-16T09:01:0") {
		t.Errorf("first:\n%s\nsecond:\n%s", first, second)
	}
}

func TestEndlessRecursionIsTheCommandsOwnFailure(t *testing.T) {
	for _, script := range []string{
		"f() { f; }; f", "echo 'bash again.sh' > again.sh; bash again.sh", "awk 'function f(n) { return f(n + 1) + 1 } BEGIN { f(0) }'",
	} {
		if result, out := run(t, script); result.Limit != "" || result.ExitCode == 0 {
			t.Errorf("%s gives %+v: %.200s", script, result, out)
		}
	}
}

func TestTextThatDoublesForEverIsTheCommandsOwnFailure(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		`awk 'BEGIN { s = "x"; while (1) s = s s }'`: "longer than 256 MiB",
		`echo x | sed ':a; h; G; ba'`:                "memory exhausted",
	} {
		if result, out := run(t, script); result.Limit != "" || result.ExitCode == 0 || !strings.Contains(out, want) {
			t.Errorf("%s gives %+v: %.200s", script, result, out)
		}
	}
}

func TestForkBombEnds(t *testing.T) {
	if result, out := run(t, `f() { f | f & }; f; wait; sleep 1; echo alive`); result.Limit == "" && !strings.HasSuffix(out, "alive\n") {
		t.Errorf("%+v: %.300s", result, out)
	}
}

func TestFaultOnTheHostIsOurError(t *testing.T) {
	if result, err := open(t).Exec(t.Context(), sandbox.Command{Script: "curl localhost"}); err == nil || !strings.Contains(err.Error(), "a fault") {
		t.Errorf("%+v, %v", result, err)
	}
}
