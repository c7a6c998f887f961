package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/record"
	"skillslate/results/store"
)

// storedTrials returns a run's trials with their messages, by their names.
func storedTrials(t *testing.T, dir string) map[string]record.Trial {
	t.Helper()
	run, err := store.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	trials := map[string]record.Trial{}
	for trial, err := range run.Trials() {
		if err == nil {
			trial.Messages, err = run.Transcript(trial)
		}
		if err != nil {
			t.Fatal(err)
		}
		trial.Transcript = record.Extent{}
		trials[trial.String()] = trial
	}
	return trials
}

// A fault is a way of spoiling a reply, and what the user must be told of it.
type fault struct {
	told   string
	answer http.HandlerFunc
}

func faults(elsewhere string) []fault {
	const (
		whole   = `{"choices": [{"message": {"content": "The maximum context length is"}}], "usage": {"prompt_tokens": 1000}}`
		check   = "; check the URL, the server's log and any proxy; retry 1"
		stalled = "no whole reply in 2 s; lower --jobs, or raise SKILLSLATE_REQUEST_TIMEOUT; retry 1"
	)
	all := []fault{
		{"the connection ended before the reply did" + check, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(whole)))
			fmt.Fprint(w, whole[:len(whole)/2])
		}},
		{"malformed HTTP .*" + check, func(w http.ResponseWriter, _ *http.Request) { rawReply(w, "SSH-2.0\r\n") }},
		{stalled, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{stalled + ".*" + stalled, func(w http.ResponseWriter, _ *http.Request) { // a drip
			for ; http.NewResponseController(w).Flush() == nil; time.Sleep(50 * time.Millisecond) {
				fmt.Fprint(w, " ")
			}
		}},
		{"over 16 MiB" + check + "|(" + stalled + ".*){3}", func(w http.ResponseWriter, _ *http.Request) { // whichever limit comes first
			for block := bytes.Repeat([]byte("a"), 1<<16); http.NewResponseController(w).Flush() == nil; {
				_, _ = w.Write(block) // the next flush fails too
			}
		}},
		{"answered 502: <html>.*; retry 1", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", http.StatusBadGateway) }},
		{"error: .* 307: .*; redirects are not followed", http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP},
		{"error: .* 401: expired; check the key in OPENAI_API_KEY", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "expired", http.StatusUnauthorized) }},
	}
	for _, body := range []string{
		whole[:len(whole)-2], "<html>Sign in</html>", "null", `{"choices": []}`, `{"choices": [{"message": null}]}`, `{"choices": {"message": "a"}}`,
		`{"choices": [{"message": {"content": 1}}]}`, `{"choices": [{"message": {}, "finish_reason": "abort"}]}`, strings.Replace(whole, "1000", "-1", 1),
	} {
		all = append(all, fault{"no whole chat completion: " + regexp.QuoteMeta(body) + check, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }})
	}
	return all
}

// spoiling has each fault befall the second turn of a trial of its own, once.
func spoiling(sound http.Handler, faults []fault) http.HandlerFunc {
	var met sync.Map
	left := make(chan fault, len(faults))
	for _, f := range faults {
		left <- f
	}
	close(left)
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the sound server refuses a short one
		r.Body = io.NopCloser(bytes.NewReader(body))
		isSecond := bytes.Count(body, []byte(`"role":"assistant"`)) == 1 && !bytes.Contains(body, []byte(`"max_tokens":16,`))
		if _, again := met.LoadOrStore(string(body), true); isSecond && !again {
			if f, more := <-left; more {
				f.answer(w, r)
				return
			}
		}
		sound.ServeHTTP(w, r)
	}
}

func TestSpoiledRepliesChangeNoResult(t *testing.T) {
	t.Parallel()
	sound, elsewhere, dir, clean := &mock.Server{Answer: reader}, &mock.Server{Answer: reader}, t.TempDir(), t.TempDir()
	all := faults(elsewhere.Start(t) + "/chat/completions")
	server := httptest.NewServer(spoiling(sound, all))
	defer server.Close()
	args := strings.Fields("eval --suite builtin:mini --protocol all --shard 0/11 --condition mixed --jobs 20 --policy openai:m --base-url " + server.URL + "/v1 --out")
	cmd := exec.CommandContext(t.Context(), "harness", append(args, dir)...)
	cmd.Env = append(os.Environ(), "SKILLSLATE_REQUEST_TIMEOUT=2")
	said, _ := cmd.CombinedOutput()
	for _, f := range append(all, fault{told: "to go on, run the same command"}) {
		if cmd.ProcessState.ExitCode() != 3 || !regexp.MustCompile("(?s)"+f.told).Match(said) {
			t.Fatalf("%v, and no %s in:\n%s", cmd.ProcessState, f.told, said)
		}
	}
	if said := ends(t, 0, append(args, dir)...); !strings.Contains(said, "18 of 20 trials are done") || len(elsewhere.Requests()) > 0 {
		t.Errorf("%d requests were redirected:\n%s", len(elsewhere.Requests()), said)
	}
	harness(t, append(args, clean)...)
	got := storedTrials(t, dir)
	for name, want := range storedTrials(t, clean) {
		if want.Retries = got[name].Retries; !reflect.DeepEqual(got[name], want) {
			t.Errorf("%+v\nwant %+v", got[name], want)
		}
	}
}

func TestAwkwardTurnsLeaveALiveEpisodeAndATrueRecord(t *testing.T) {
	t.Parallel()
	turns := []struct{ arguments, result string }{
		{`{"command": "ls`, "not valid JSON"}, {`{command: ls}`, "not valid JSON"}, {`["ls"]`, "must be a JSON object"},
		{`{"command": "echo first; seq 30000"}`, `first.*chars truncated.*30000`}, {`{"command": "printf '\\xf0'"}`, "\"output\":\"\uFFFD\""},
		{`{"command": "cat ~/.claude/skills/*/SKILL.md"}`, "description"},
	}
	dir, server := t.TempDir(), &mock.Server{Answer: func(r mock.Request) mock.Reply {
		if turn := len(r.Messages)/2 - 1; turn < len(turns) {
			return mock.Call("exec", turns[turn].arguments)
		}
		return mock.Refuse(400, "This model's maximum context length is 4096 tokens.")
	}}
	harness(t, "eval", "--suite", "builtin:mini", "--shard", "0/217", "--condition", "oracle", "--max-turns", "9", "--policy", "openai:m@"+server.Start(t), "--out", dir)
	requests := server.Requests()
	seen := requests[len(requests)-1].Messages
	for _, trial := range storedTrials(t, dir) {
		for i, turn := range turns {
			if result := seen[2*i+3].Content; !regexp.MustCompile("(?s)"+turn.result).MatchString(result) || trial.Messages[2*i+3].Content != result {
				t.Errorf("%s: the model saw %.200q, and the record has %.200q", turn.arguments, result, trial.Messages[2*i+3].Content)
			}
		}
		askedAgain := len(requests[len(requests)-2].Messages) == len(seen)
		if trial.Cut != 1 || len(trial.Reads) != 1 || trial.Reads[0].Turn != len(turns) || trial.Stop != record.ContextOverflow || trial.Status != record.Failed || askedAgain {
			t.Errorf("%s (%s) with %d cut and the reads %v; asked again: %v", trial.Status, trial.Stop, trial.Cut, trial.Reads, askedAgain)
		}
	}
}

func TestResumeNamesWhatDiffers(t *testing.T) {
	m := newTeam(t)
	at := func(name string) string { return (&mock.Server{Answer: obedient, Name: name}).Start(t) }
	resume := func(status int, want, policy string, more ...string) {
		t.Helper()
		args := []string{"eval", "--suite", m.path("cases.yaml"), "--skills", m.path("skills"), "--shard", "0/24", "--repeats", "1", "--out", m.path("run"), "--policy", policy}
		if said := ends(t, status, append(args, more...)...); !strings.Contains(said, want) {
			t.Errorf("no %s in:\n%s", want, said)
		}
	}
	same := "openai:m@" + at("step-100")
	resume(0, "running 1 trials", same)
	resume(0, "1 of 1 trials are done", "openai:m@"+at("step-100")) // a server may move
	resume(2, "served_as of openai:m: step-100, not step-200", "openai:m@"+at("step-200"))
	resume(2, "policy: [openai:m], not [openai:n]", "openai:n@"+at("step-100"))
	resume(2, "sampling of openai:m", same, "--temperature", "0.1")
	writeFile(t, m.path("skills/travel/SKILL.md"), "---\nname: travel\ndescription: trains\n---\n")
	resume(2, "slate of task", same)
	writeFile(t, m.path("cases.yaml"), strings.Replace(readFile(t, m.path("cases.yaml")), "invoice", "bill", 1))
	resume(2, "content of task", same)
}
