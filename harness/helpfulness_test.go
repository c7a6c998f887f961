package main

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

// compliant is a model that runs the command of the skill in its prompt, and without one makes a guess.
func compliant(r mock.Request) mock.Reply {
	if !r.IsTurn() || len(r.Messages) > 2 {
		return mock.Say("Done.")
	}
	command := "echo plain >answer"
	if _, rest, given := strings.Cut(r.Messages[0].Content, "```bash\n"); given {
		command, _, _ = strings.Cut(rest, "```")
	}
	return mock.Call("exec", map[string]string{"command": command})
}

func TestHelpfulness(t *testing.T) {
	var failed atomic.Bool
	params := scripts(t, "testdata/helpfulness")
	params.Setup = withServers(t, params.Setup, map[string]*mock.Server{
		"COMPLIANT": {Answer: compliant},
		"STUMBLES": {Answer: func(r mock.Request) mock.Reply {
			if r.IsTurn() && !failed.Swap(true) {
				return mock.Refuse(400, "a passing fault")
			}
			return compliant(r)
		}},
	})
	testscript.Run(t, params)
}
