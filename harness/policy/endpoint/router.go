package endpoint

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/tasks"
)

const (
	routerInstruction = `Choose the one candidate skill that best fits the task. Reply with JSON only: {"skill_name": "NAME"}`

	// The protocol's.
	taskChars      = 12_000
	routerTokens   = 256
	routerAttempts = 3
)

func routeQuestion(prompt string, candidates []tasks.Entry) Question {
	var listing strings.Builder
	names := make([]string, len(candidates))
	for i, entry := range candidates {
		names[i] = entry.ID
		fmt.Fprintf(&listing, "%d. %s: %s\n", i+1, entry.ID, agent.Advertised(entry.Skill))
	}
	return Question{
		System:    routerInstruction,
		User:      fmt.Sprintf("<task>\n%s\n</task>\n<candidate_skills>\n%s</candidate_skills>", Query(prompt), &listing),
		MaxTokens: routerTokens, SchemaName: "skill_choice",
		Schema: map[string]any{
			"type": "object", "required": []string{"skill_name"}, "additionalProperties": false,
			"properties": map[string]any{"skill_name": map[string]any{"type": "string", "enum": names}},
		},
	}
}

// ProbeRouter is Probe for the requests of Route.
func (e *Endpoint) ProbeRouter(ctx context.Context, prompt string, candidates []tasks.Entry) error {
	return e.ProbeAsk(ctx, routeQuestion(prompt, candidates[:1]))
}

// Route implements [policy.Router].
func (e *Endpoint) Route(ctx context.Context, prompt string, candidates []tasks.Entry) (int, error) {
	var said string
	question := routeQuestion(prompt, candidates)
	for range routerAttempts {
		answer, err := e.Ask(ctx, question)
		if err != nil {
			return 0, err
		}
		said = answer.Content
		if chosen := choiceIn(said, candidates); chosen != policy.NoChoice {
			return chosen, nil
		}
		if said == "" && answer.CutOff {
			question.MaxTokens *= 4 // a model that cannot stop thinking spent them all on that
		}
	}
	e.options.Logf("as a router, %s named no one skill in %d attempts, so the agent gets none (last: %.80q)", e.client.server.Model, routerAttempts, said)
	return policy.NoChoice, nil
}

// choiceIn takes the schema's form, or else any reply that has exactly one of the names.
func choiceIn(reply string, candidates []tasks.Entry) int {
	var formal struct {
		Name string `json:"skill_name"`
	}
	_ = json.Unmarshal([]byte(reply), &formal) // prose is looked through below
	if at := slices.IndexFunc(candidates, func(entry tasks.Entry) bool { return entry.ID == formal.Name }); at >= 0 {
		return at
	}
	chosen := policy.NoChoice
	for i, entry := range candidates {
		if !strings.Contains(reply, entry.ID) {
			continue
		}
		// A name does not count where it is only a part of another.
		rest := reply
		for _, other := range candidates {
			if other.ID != entry.ID && strings.Contains(other.ID, entry.ID) {
				rest = strings.ReplaceAll(rest, other.ID, " ")
			}
		}
		if !strings.Contains(rest, entry.ID) {
			continue
		}
		if chosen != policy.NoChoice {
			return policy.NoChoice
		}
		chosen = i
	}
	return chosen
}
