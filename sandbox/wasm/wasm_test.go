package wasm_test

import (
	"net/http"
	"strings"
	"testing"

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

func run(t testing.TB, script string) (sandbox.Result, string) {
	t.Helper()
	box, err := wasmtest.Start(t.Context(), sandbox.Spec{Workdir: "/work", Limits: sandbox.DefaultLimits})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	var out strings.Builder
	result, err := box.Exec(t.Context(), sandbox.Command{Script: script, Stdout: &out, Stderr: &out})
	if err != nil {
		t.Fatal(err)
	}
	return result, out.String()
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

func TestForkBombEnds(t *testing.T) {
	if result, out := run(t, `f() { f | f & }; f; wait; sleep 1; echo alive`); result.Limit == "" && !strings.HasSuffix(out, "alive\n") {
		t.Errorf("%+v: %.300s", result, out)
	}
}

func TestFaultOnTheHostIsOurError(t *testing.T) {
	faulty := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("a fault") })
	box, err := wasmtest.Start(t.Context(), sandbox.Spec{Workdir: "/", Limits: sandbox.DefaultLimits, Services: map[string]http.Handler{"80": faulty}})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	if result, err := box.Exec(t.Context(), sandbox.Command{Script: "curl localhost"}); err == nil || !strings.Contains(err.Error(), "a fault") {
		t.Errorf("%+v, %v", result, err)
	}
}
