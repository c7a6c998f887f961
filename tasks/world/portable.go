package world

import (
	_ "embed"

	"skillslate/tasks"
	"skillslate/tasks/builtin/service"
)

//go:embed session.jq
var sessionFilter string

// Scripts implements [tasks.Portable]. The service tells whether the task is done, which cannot help to do it:
// a goal that is reached, or an answer that is given, has ended the episode.
func (g *grader) Scripts() tasks.Scripts {
	rules, state := g.World.Portable()
	return tasks.Scripts{
		Service: service.Serve(rules+"\n"+sessionFilter, map[string]any{"World": state, "Left": g.Commands, "Ended": ended}),
		Ready:   service.ReadyScript,
		Secret:  true,
		Test:    `[ "$(/usr/bin/curl -q -fsS http://localhost:` + service.Port + `)" = true ]` + "\n",
	}
}
