package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

// viewer is a model that knows its turn from the latest observation, and writes down the size of the image that it is then shown.
func viewer(r mock.Request) mock.Reply {
	if !r.IsTurn() {
		return mock.Say("OK")
	}
	if len(r.Messages) != 2 || len(r.Images) != 1 {
		return mock.Refuse(400, "expected two messages and one picture")
	}
	_, observation, _ := strings.Cut(r.Messages[1].Content, "[Observation]: ")
	run := func(compression, then string) mock.Reply {
		reply := mock.Call("exec", map[string]string{"command": fmt.Sprintf("echo '%v' >>sizes; %s", r.Images[0].Bounds().Size(), then)})
		reply.Message["content"] = "<compression>" + compression + "</compression>"
		return reply
	}
	switch {
	case observation == "":
		return run("1", "seq 38")
	case strings.HasSuffix(observation, "38"):
		return run("2", "echo second")
	case observation == "second":
		return run("9", "echo third")
	}
	return mock.Say("Done. <compression>none</compression>")
}

func TestRenderedContext(t *testing.T) {
	params := scripts(t, "testdata/rendered")
	params.Setup = withServers(t, params.Setup, map[string]*mock.Server{
		"VIEWER": {Answer: viewer}, "BLIND": {Answer: viewer, Blind: true},
		"TEXTUAL": {Answer: func(mock.Request) mock.Reply {
			return mock.Refuse(500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj")
		}},
	})
	testscript.Run(t, params)
}

// withServers gives scripts more servers, by the variable that has their URL.
func withServers(t *testing.T, setup func(*testscript.Env) error, more map[string]*mock.Server) func(*testscript.Env) error {
	return func(env *testscript.Env) error {
		for name, server := range more {
			env.Setenv(name, server.Start(t))
		}
		return setup(env)
	}
}
