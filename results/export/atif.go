package export

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"skillslate/results/record"
)

// atifVersion has all that a trial needs, and older releases of Harbor read it too.
const atifVersion = "ATIF-v1.7"

// An Agent is the program that played the trials.
type Agent struct {
	Version string
	Tools   func(*record.Run) any // in the form of OpenAI's tools field; null if the run's prompt describes them
}

type trajectory struct {
	SchemaVersion string `json:"schema_version"`
	SessionID     string `json:"session_id"`
	Agent         struct {
		Name    string `json:"name"`
		Version string `json:"version"`
		Model   string `json:"model_name"`
		Tools   any    `json:"tool_definitions"`
	} `json:"agent"`
	Steps   []step `json:"steps"`
	Metrics struct {
		Prompt     int `json:"total_prompt_tokens,omitempty"`
		Completion int `json:"total_completion_tokens,omitempty"`
		Steps      int `json:"total_steps"`
	} `json:"final_metrics"`
	Extra struct {
		Run   string       `json:"run"`
		Suite string       `json:"suite"`
		Trial record.Trial `json:"trial"`
	} `json:"extra"`
}

type step struct {
	ID          int        `json:"step_id"`
	Source      string     `json:"source"`
	Message     string     `json:"message"`
	Reasoning   string     `json:"reasoning_content,omitempty"`
	Calls       []toolCall `json:"tool_calls,omitempty"`
	Observation struct {
		Results []result `json:"results"`
	} `json:"observation,omitzero"`
	Extra struct {
		CutOff bool `json:"cut_off"`
	} `json:"extra,omitzero"`
}

type toolCall struct {
	ID        string                     `json:"tool_call_id"`
	Name      string                     `json:"function_name"`
	Arguments map[string]json.RawMessage `json:"arguments"`
	Extra     map[string]string          `json:"extra,omitempty"`
}

type result struct {
	CallID  string `json:"source_call_id,omitempty"`
	Content string `json:"content"`
}

// indented gives the bytes of encoding/json's MarshalIndent, in a fraction of its time.
var indented = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.WithIndent("  "))

// ATIF writes a file for each trial into a folder that exists. If it fails it leaves none, since some would pass for all.
func ATIF(ctx context.Context, dir string, trials Selection, agent Agent) error {
	type document struct {
		key  record.Key
		text []byte
	}
	var written []string
	err := Each(ctx, trials, func(trial Trial) (document, error) {
		text, err := jsonv2.Marshal(newTrajectory(trial, agent), indented)
		return document{trial.Key, text}, err
	}, func(d document) error {
		path := filepath.Join(dir, fileName(len(written)+1, d.key))
		written = append(written, path)
		return os.WriteFile(path, append(d.text, '\n'), 0o644)
	})
	if err != nil {
		for _, path := range written {
			os.Remove(path)
		}
	}
	return err
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// fileName is unique by its number alone, so the rest need only suit every file system.
func fileName(number int, key record.Key) string {
	const longest = 120
	name := unsafeInName.ReplaceAllString(key.Policy+"/"+key.String(), "-")
	return fmt.Sprintf("%06d-%s.json", number, strings.Trim(name[max(len(name)-longest, 0):], "-"))
}

func newTrajectory(trial Trial, agent Agent) trajectory {
	t := trajectory{SchemaVersion: atifVersion, SessionID: trial.Policy + "/" + trial.String(), Steps: steps(trial.Messages)}
	t.Agent.Name, t.Agent.Version, t.Agent.Model, t.Agent.Tools = "skillslate", agent.Version, trial.Policy, agent.Tools(trial.From.Run)
	if t.Steps == nil { // it ended before it had a prompt, and ATIF needs a step
		t.Steps = []step{{ID: 1, Source: "system"}}
	}
	t.Metrics.Prompt, t.Metrics.Completion, t.Metrics.Steps = trial.Tokens.Prompt, trial.Tokens.Completion, len(t.Steps)
	t.Extra.Run, t.Extra.Suite, t.Extra.Trial = filepath.Base(trial.From.Dir), trial.From.Run.Suite, trial.Trial
	t.Extra.Trial.Transcript = record.Extent{}
	return t
}

// steps folds each tool's result into the step before it.
func steps(messages []record.Message) (all []step) {
	for _, message := range messages {
		if message.Role == record.Tool && all != nil {
			all[len(all)-1].observe(message)
			continue
		}
		s := step{ID: len(all) + 1, Source: cmp.Or(sources[message.Role], "system"), Message: message.Prose()}
		if message.Role == record.Assistant {
			s.Reasoning, s.Extra.CutOff = message.Reasoning, message.CutOff
			for _, call := range message.Calls {
				s.Calls = append(s.Calls, newToolCall(call))
			}
		}
		all = append(all, s)
	}
	return all
}

var sources = map[record.Role]string{record.User: "user", record.Assistant: "agent"}

func (s *step) observe(answer record.Message) {
	r := result{Content: answer.Content}
	if slices.ContainsFunc(s.Calls, func(call toolCall) bool { return call.ID == answer.CallID }) {
		r.CallID = answer.CallID
	}
	s.Observation.Results = append(s.Observation.Results, r)
}

// newToolCall keeps arguments that are not an object as they were written, under extra.
func newToolCall(call record.Call) toolCall {
	made := toolCall{ID: call.ID, Name: call.Name}
	if json.Unmarshal([]byte(call.Arguments), &made.Arguments) != nil || made.Arguments == nil {
		made.Arguments, made.Extra = map[string]json.RawMessage{}, map[string]string{"raw_arguments": call.Arguments}
	}
	return made
}
