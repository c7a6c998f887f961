package service

import (
	_ "embed"
	"fmt"
	"maps"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

// An exported task has no host to serve its office, so these do the same in its container.
var (
	//go:embed server/listen
	listener string
	//go:embed server/answer
	answerer string
	//go:embed server/api.jq
	apiFilter string
	//go:embed compare.jq
	compareFilter string
)

// ReadyScript succeeds once a [State.Server] listens.
const ReadyScript = "curl -fsS -o /dev/null http://localhost:" + Port

// Server returns the files of a [tasks.Scripts] service that does what [State.Handler] does.
func (s *State) Server() sandbox.Tree {
	state := s.Clone()
	for i := range state.Tables {
		state.Tables[i].Records = append([]Record{}, state.Tables[i].Records...) // never null
	}
	return Serve(apiFilter, map[string]any{"Tables": state.Tables, "Index": (&api{state: s}).describe()})
}

// Serve returns the files of a [tasks.Scripts] service that is a jq filter. That takes the state, with $method, $path,
// $query and $body. It gives a status, with a content type unless that is JSON; the new state or null; and the answer.
func Serve(filter string, state any) sandbox.Tree {
	return sandbox.Tree{
		tasks.ServiceScript: {Data: "#!/bin/sh\nexec perl listen " + Port + "\n", Mode: 0o755},
		"listen":            {Data: listener},
		"answer":            {Data: answerer},
		"api.jq":            {Data: filter},
		"state.json":        {Data: record.JSON(state)},
	}
}

// MismatchScript is [Mismatch] for a [State.Server]: it ends the shell with status 1 unless the state is as wanted.
func MismatchScript(start, want *State) string {
	wanted := map[string]any{}
	for i, t := range start.Tables {
		old, made := map[string]Record{}, []Record{}
		for _, r := range t.Records {
			old[r.ID()] = nil
		}
		for _, r := range want.Tables[i].Records {
			if t.find(r.ID()) >= 0 {
				old[r.ID()] = markMentions(r)
			} else {
				made = append(made, markMentions(r))
			}
		}
		wanted[t.Path] = map[string]any{"old": old, "made": made}
	}
	return fmt.Sprintf(`differing=$(jq -r --argjson want %s %s %s/state.json) || exit 1
[ -z "$differing" ] || { echo "$differing: not as it should be"; exit 1; }`,
		sandbox.Quote(record.JSON(wanted)), sandbox.Quote(compareFilter), tasks.ServiceDir)
}

// markMentions keeps JSON from making a plain list of them.
func markMentions(r Record) Record {
	marked := maps.Clone(r)
	for field, value := range r {
		if phrases, is := value.(Mentions); is {
			marked[field] = map[string]Mentions{"mentions": phrases}
		}
	}
	return marked
}
