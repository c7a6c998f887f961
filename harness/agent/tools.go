package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/sandbox"
)

// Tools are the four that every episode has.
var Tools = []policy.Tool{
	{
		Name: "read", Description: "Read a text file, with line numbers.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},` +
			`"offset":{"type":"number","description":"First line, from 1"},"limit":{"type":"number","description":"Most lines"}},"required":["path"]}`),
	},
	{
		Name: "write", Description: "Create or replace a file, and its parent folders.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"]}`),
	},
	{
		Name: "edit", Description: "Replace text in a file. Each oldText must occur exactly once, or nothing is changed.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"edits":{"type":"array","items":{"type":"object",` +
			`"properties":{"oldText":{"type":"string"},"newText":{"type":"string"}},"required":["oldText","newText"]}}},"required":["path","edits"]}`),
	},
	{
		Name: "exec", Description: "Run a command in a bash shell that keeps its directory and variables.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"},"workdir":{"type":"string"},` +
			`"timeout":{"type":"number","description":"Seconds; 120 by default"}},"required":["command"]}`),
	},
}

// verbatimParameters hold free text.
var verbatimParameters = []string{"content", "command"}

// arguments are those of all the tools. A json.Number also takes a number in quotes, which models often write.
type arguments struct {
	Path    string      `json:"path"`
	Offset  json.Number `json:"offset"`
	Limit   json.Number `json:"limit"`
	Content *string     `json:"content"`
	Edits   []struct {
		OldText string  `json:"oldText"`
		NewText *string `json:"newText"`
	} `json:"edits"`
	Command string      `json:"command"`
	Workdir string      `json:"workdir"`
	Timeout json.Number `json:"timeout"`
}

// number returns a numeric argument, held within bounds, or fallback if it is absent or not positive.
func number(argument json.Number, fallback, most float64) float64 {
	if value, _ := argument.Float64(); value > 0 {
		return min(value, most)
	}
	return fallback
}

// A mistake is the agent's own error. It goes back as the call's result; any other error ends the trial.
type mistake string

func (m mistake) Error() string { return string(m) }

func mistakef(format string, args ...any) error { return mistake(fmt.Sprintf(format, args...)) }

// A toolRun is one call on its way through the sandbox.
type toolRun struct {
	box    sandbox.Sandbox
	opened []string
	output clip // what the agent is shown of a file or a command
	cut    bool
}

type result map[string]any

// run returns the JSON that answers a call, cut to the limit.
func (t *toolRun) run(ctx context.Context, call record.Call, limit int) (string, error) {
	answer, err := t.dispatch(ctx, call)
	if reason, ok := errors.AsType[mistake](err); ok {
		answer = result{"error": string(reason)}
	} else if err != nil {
		return "", fmt.Errorf("the sandbox: %w", err)
	}
	text, cut := truncate(record.JSON(answer), 0, limit)
	t.cut = t.cut || cut
	return text, nil
}

func (t *toolRun) dispatch(ctx context.Context, call record.Call) (result, error) {
	var tool func(context.Context, arguments) (result, error)
	switch call.Name {
	case "read":
		tool = t.read
	case "write":
		tool = t.write
	case "edit":
		tool = t.edit
	case "exec":
		tool = t.exec
	case "":
		return nil, mistake("the call could not be parsed; write it again")
	default:
		return nil, mistakef("there is no tool %.80q; the tools are read, write, edit and exec", call.Name)
	}
	var args arguments
	err := json.Unmarshal([]byte(cmp.Or(call.Arguments, "{}")), &args)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, mistakef("the argument %s cannot be of type %s", wrong.Field, wrong.Value)
	} else if ok {
		return nil, mistake("the arguments must be a JSON object")
	} else if err != nil {
		return nil, mistakef("the arguments are not valid JSON: %v", err)
	}
	if call.Name != "exec" && args.Path == "" {
		return nil, mistake("path is required")
	}
	return tool(ctx, args)
}

func (t *toolRun) shown() string {
	text, cut := t.output.text()
	t.cut = cut
	return text
}

func (t *toolRun) execute(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	ended, err := t.box.Exec(ctx, cmd)
	t.opened = append(t.opened, ended.Opened...)
	return ended, err
}

// maxTimeout is the most seconds that an agent can ask for one command.
const maxTimeout = 600

func (t *toolRun) exec(ctx context.Context, args arguments) (result, error) {
	if strings.TrimSpace(args.Command) == "" {
		return nil, mistake("command is required")
	}
	cmd := sandbox.Command{Script: args.Command, Stdout: &t.output, Stderr: &t.output}
	cmd.Timeout = max(time.Duration(number(args.Timeout, sandbox.DefaultTimeout.Seconds(), maxTimeout)*float64(time.Second)), time.Second)
	if args.Workdir != "" {
		cmd.Script = "(cd -- " + shellPath(args.Workdir) + " && eval " + sandbox.Quote(args.Command) + ")"
	}
	ended, err := t.execute(ctx, cmd)
	answer := result{"exit_code": ended.ExitCode, "output": t.shown()}
	if ended.Limit != "" {
		answer["error"] = ended.Limit.Explain()
	}
	if ended.NewShell {
		answer["note"] = "the shell has ended; the next command gets a new one"
	}
	return answer, err
}
