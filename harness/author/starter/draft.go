package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sourcegraph/conc/pool"

	"skillslate/harness/policy/endpoint"
	"skillslate/tasks/skill"
)

const (
	promptsPerSkill = 2
	draftTries      = 2
	draftTokens     = 4096
	// skillChars of a skill say what it is for.
	skillChars = 4000

	instruction = "You write test cases for an AI agent that chooses among skills. The user gives you one skill. " +
		"Write %d different requests that a person might send to the agent, for which this skill is the right one to use. " +
		"Each is one or two sentences about a concrete situation, in the person's own words: " +
		"it does not name the skill or copy its description. " +
		`Reply with one JSON object: {"prompts": ["...", "..."]}.`
)

var promptsSchema = map[string]any{
	"type": "object", "required": []string{"prompts"}, "additionalProperties": false,
	"properties": map[string]any{"prompts": map[string]any{"type": "array", "items": map[string]any{"type": "string"}}},
}

// A Drafter has a model write prompts.
type Drafter struct {
	Endpoint *endpoint.Endpoint
	Jobs     int
	Logf     func(format string, args ...any)
}

func question(text string) endpoint.Question {
	return endpoint.Question{
		System: fmt.Sprintf(instruction, promptsPerSkill), User: fmt.Sprintf("%.*s", skillChars, text),
		Temperature: 0.7, MaxTokens: draftTokens, Schema: promptsSchema, SchemaName: "prompts",
	}
}

var errNoPrompts = errors.New("the model wrote no prompts")

// Draft is [Plain] with the model's prompts for each skill. One that it writes none for keeps its plain prompt, and is reported.
func (d Drafter) Draft(ctx context.Context, skills []*skill.Skill) ([]Prompts, error) {
	probe := question("Reply with the one word ok as each prompt.")
	probe.System = "This is a test."
	if err := d.Endpoint.ProbeAsk(ctx, probe); err != nil {
		return nil, err
	}
	all, drafted := Plain(skills), make([]bool, len(skills))
	workers := pool.New().WithMaxGoroutines(d.Jobs).WithContext(ctx).WithCancelOnError().WithFirstError()
	for i, s := range skills {
		workers.Go(func(ctx context.Context) error {
			texts, err := d.draft(ctx, s)
			if errors.Is(err, errNoPrompts) {
				d.Logf("%s: %v, so its description stands in", s.ID, err)
				return nil
			}
			all[i].Texts, drafted[i] = texts, true
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	if !slices.Contains(drafted, true) {
		return nil, fmt.Errorf("%w for any skill", errNoPrompts)
	}
	return all, nil
}

func (d Drafter) draft(ctx context.Context, s *skill.Skill) ([]string, error) {
	for range draftTries {
		reply, err := d.Endpoint.Ask(ctx, question(s.Text))
		if err != nil {
			return nil, fmt.Errorf("drafting for %s: %w", s.ID, err)
		}
		var object struct{ Prompts []string }
		if endpoint.DecodeObject(reply.Content, &object) != nil {
			continue
		}
		var texts []string
		for _, text := range object.Prompts {
			text = strings.Join(strings.Fields(text), " ")
			// A weak model copies the instruction's dots.
			if strings.ContainsFunc(text, unicode.IsLetter) && len(texts) < promptsPerSkill && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
		if texts != nil {
			return texts, nil
		}
	}
	return nil, errNoPrompts
}
