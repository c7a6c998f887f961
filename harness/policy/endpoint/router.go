package endpoint

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/tasks"
)

const (
	routerInstruction = `Choose the one candidate skill that best fits the task. Reply with JSON only: {"skill_name": "NAME"}`

	// The protocol's.
	routerTaskChars = 12_000
	routerTokens    = 256
	routerAttempts  = 3
)

func (e *Endpoint) routeRequest(prompt string, candidates []tasks.Entry, maxTokens int) map[string]any {
	var listing strings.Builder
	names := make([]string, len(candidates))
	for i, entry := range candidates {
		names[i] = entry.ID
		fmt.Fprintf(&listing, "%d. %s: %s\n", i+1, entry.ID, agent.Advertised(entry.Skill))
	}
	schema := map[string]any{
		"type": "object", "required": []string{"skill_name"}, "additionalProperties": false,
		"properties": map[string]any{"skill_name": map[string]any{"type": "string", "enum": names}},
	}
	question := fmt.Sprintf("<task>\n%.*s\n</task>\n<candidate_skills>\n%s</candidate_skills>", routerTaskChars, prompt, &listing)
	return e.request(map[string]any{
		"messages":    []wire.Message{{Role: record.System, Content: routerInstruction}, {Role: record.User, Content: question}},
		"temperature": 0, "max_tokens": maxTokens,
		"response_format": map[string]any{
			"type": "json_schema", "json_schema": map[string]any{"name": "skill_choice", "strict": true, "schema": schema},
		},
	})
}

// ProbeRouter is Probe for the requests of Route.
func (e *Endpoint) ProbeRouter(ctx context.Context, prompt string, candidates []tasks.Entry) error {
	build := func() map[string]any { return e.routeRequest(prompt, candidates[:1], routerTokens) }
	answer, err := e.negotiate(ctx, build)
	if err == nil {
		err = e.probeCounts(ctx, build(), answer.Usage.PromptTokens)
	}
	return e.advise(err)
}

// Route implements [policy.Router].
func (e *Endpoint) Route(ctx context.Context, prompt string, candidates []tasks.Entry) (int, error) {
	var said string
	for attempt, maxTokens := 0, routerTokens; attempt < routerAttempts; attempt++ {
		request := e.routeRequest(prompt, candidates, maxTokens)
		answer, _, err := e.client.complete(ctx, request)
		if err == nil {
			_, err = e.guard.check(ctx, e.client, request, answer.Usage.PromptTokens, measure{})
		}
		if err != nil {
			return 0, err
		}
		said = answer.message().Content
		if chosen := choiceIn(said, candidates); chosen != policy.NoChoice {
			return chosen, nil
		}
		if said == "" && answer.message().CutOff {
			maxTokens *= 4 // a model that cannot stop thinking spent them all on that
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
