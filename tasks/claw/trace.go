package claw

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillslate/results/record"
)

// trace writes a trial in Claw-Eval's format, one event on a line.
func (d *driver) trace(ctx context.Context, stage *backstage, c conduct) (string, error) {
	var lines strings.Builder
	event := func(kind string, fields object) {
		fields["type"], fields["trace_id"] = kind, d.id
		lines.WriteString(record.JSON(fields) + "\n")
	}
	event("trace_start", object{"task_id": d.id, "model": "agent"})
	for _, message := range withOneAnswer(c.messages) {
		if message.Role != record.System {
			event("message", object{"message": traceMessage(message)})
		}
	}
	for i, call := range c.calls {
		event("tool_dispatch", object{
			"tool_use_id": fmt.Sprint("call-", i), "tool_name": call.Tool, "endpoint_url": call.URL,
			"request_body": call.Request, "response_status": call.Status, "response_body": call.Response,
		})
	}
	for _, s := range d.manifest.Services {
		if s.Reset == "" {
			continue
		}
		url, account, err := stage.audit(ctx, s)
		if err != nil {
			return "", err
		}
		event("audit_snapshot", object{"service_name": s.Name, "audit_url": url, "audit_data": account})
	}
	return lines.String(), nil
}

// withOneAnswer joins an answer and what the agent added when asked for a last check. Graders read only the final reply,
// since Claw-Eval's episodes end at the first one with no call.
func withOneAnswer(messages []record.Message) []record.Message {
	isAnswer := func(m record.Message) bool { return m.Role == record.Assistant && len(m.Calls) == 0 }
	at := len(messages) - 3
	if at < 0 || !isAnswer(messages[at]) || !isAnswer(messages[at+2]) {
		return messages
	}
	answer := messages[at]
	answer.Content = strings.TrimSpace(answer.Content + "\n\n" + messages[at+2].Content)
	return append(slices.Clone(messages[:at]), answer)
}

func traceMessage(m record.Message) object {
	blocks := []object{}
	if m.Content != "" {
		blocks = append(blocks, object{"type": "text", "text": m.Content})
	}
	if m.Role == record.Tool {
		return object{"role": record.User, "content": []object{{"type": "tool_result", "tool_use_id": m.CallID, "content": blocks}}}
	}
	for _, c := range m.Calls {
		input, _ := readArguments(strings.NewReader(c.Arguments))
		blocks = append(blocks, object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": input})
	}
	return object{"role": m.Role, "content": blocks, "reasoning_content": m.Reasoning}
}
