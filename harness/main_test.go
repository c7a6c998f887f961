package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"harness": main, "rule": creditRule})
}

func TestCommands(t *testing.T) { testscript.Run(t, scripts(t, "testdata")) }

func scripts(t *testing.T, dir string) testscript.Params {
	return testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "library": library},
		Setup: func(env *testscript.Env) error {
			// So that all scripts find the compiled guest.
			for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
				env.Setenv(name, os.Getenv(name))
			}
			for name, server := range servers() {
				env.Setenv(name, server.Start(t))
			}
			return nil
		},
	}
}

// exits STATUS ARG... runs the harness, which must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if failed, ok := errors.AsType[*exec.ExitError](ts.Exec("harness", args[1:]...)); ok {
		status = failed.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// library DIR COUNT writes a library of plain skills.
func library(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	for i := range count {
		dir := filepath.Join(ts.MkAbs(args[0]), fmt.Sprint("own-", i))
		ts.Check(os.MkdirAll(dir, 0o755))
		ts.Check(os.WriteFile(filepath.Join(dir, "SKILL.md"), fmt.Appendf(nil, "---\nname: own-%d\ndescription: Topic %d\n---\n", i, i), 0o644))
	}
}

const key = "sk-right-0123456789"

// servers returns the scripts' model servers, by the variable that has their URL.
func servers() map[string]*mock.Server {
	recovers := &mock.Server{}
	recovers.Answer = func(r mock.Request) mock.Reply {
		turns := 0
		for _, earlier := range recovers.Requests() {
			if earlier.IsTurn() {
				turns++
			}
		}
		if r.IsTurn() && turns == 1 {
			return mock.Refuse(400, "a passing fault")
		}
		return reader(r)
	}
	return map[string]*mock.Server{
		"READER": {Answer: reader}, "RECOVERS": recovers, "DROPS": {Answer: reader, Window: 1024},
		"DOWN": {Answer: func(mock.Request) mock.Reply { return mock.Refuse(503, "overloaded") }},
		"KEYED": {Answer: func(r mock.Request) mock.Reply {
			if sent := r.Header.Get("Authorization"); sent != "Bearer "+key {
				return mock.Refuse(401, "Incorrect API key: "+sent)
			}
			return mock.Say("Your key is " + key)
		}},
		"DRAFTS": {Answer: func(r mock.Request) mock.Reply {
			if strings.Contains(r.Messages[1].Content, "name: spare") {
				return mock.Say("I would rather not.")
			}
			return mock.Say(`Here: {"prompts": ["...", "Do it", "# Help: me", "One too many"]}`)
		}},
		"OVERFLOWS": {Answer: func(r mock.Request) mock.Reply {
			if len(r.Messages) > 2 {
				return mock.Refuse(400, "This model's maximum context length is 4096 tokens.")
			}
			return reader(r)
		}},
	}
}

// reader is a model that reads the first skill on offer, and as a router chooses it.
func reader(r mock.Request) mock.Reply {
	_, location, offered := strings.Cut(r.Messages[0].Content, "<location>")
	location, _, _ = strings.Cut(location, "</location>")
	_, candidate, routing := strings.Cut(r.Messages[1].Content, "<candidate_skills>\n1. ")
	candidate, _, _ = strings.Cut(candidate, ":")
	switch {
	case routing:
		return mock.Say(`{"skill_name": "` + candidate + `"}`)
	case !offered || len(r.Messages) > 2:
		return mock.Say("Done.")
	case r.Fields["tools"] == nil:
		return mock.Say("<tool_call><function=exec><parameter=command>cat " + location + "</parameter></function></tool_call>")
	}
	return mock.Call("read", `{"path": "`+location+`"}`)
}
