package train

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"skillslate/harness/agent"
	"skillslate/harness/policy/wire"
	"skillslate/results/jsonl"
	"skillslate/results/record"
	"skillslate/results/store"
)

// FromFile yields a lesson for each line of JSON.
func FromFile(r io.Reader, name string) Lessons {
	return func(yield func(Lesson, error) bool) {
		for line, err := range jsonl.Lines(r) {
			var lesson Lesson
			if err == nil {
				lesson, err = parseLesson(line.Text)
			}
			if lesson.Origin = fmt.Sprintf("%s: line %d", name, line.Number); err != nil {
				yield(lesson, fmt.Errorf("%s: %w", lesson.Origin, err))
				return
			}
			if !yield(lesson, nil) {
				return
			}
		}
	}
}

// replies is an assistant's message, a list of messages, or just its text.
type replies []wire.Received

func (r *replies) UnmarshalJSON(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte(`"`)):
		*r = replies{{Role: record.Assistant}}
		return json.Unmarshal(data, &(*r)[0].Content)
	case bytes.HasPrefix(data, []byte("{")):
		*r = replies{{Role: record.Assistant}}
		return json.Unmarshal(data, &(*r)[0])
	}
	return json.Unmarshal(data, (*[]wire.Received)(r))
}

func parseLesson(line []byte) (l Lesson, err error) {
	var written struct {
		wire.Conversation
		Chosen, Rejected replies
	}
	if err := json.Unmarshal(line, &written); err != nil {
		return l, fmt.Errorf("each line must be one JSON object with messages: %w", err)
	}
	if l.Messages, l.Tools, err = written.Record(); err != nil {
		return l, err
	}
	blank := func(m record.Message) bool {
		return m.Role == record.Assistant && m.Content+m.Reasoning == "" && m.Calls == nil
	}
	if at := slices.IndexFunc(l.Messages, blank); at >= 0 {
		return l, fmt.Errorf("message %d has neither content nor tool_calls", at+1)
	}
	if written.Chosen == nil && written.Rejected == nil {
		l.Unlearnt, err = unlearnt(line)
		return l, err
	}
	if len(written.Chosen) == 0 || len(written.Rejected) == 0 {
		return l, errors.New("chosen and rejected go together")
	}
	var rejectedErr error
	l.Chosen, _, err = wire.Conversation{Messages: written.Chosen}.Record()
	l.Rejected, _, rejectedErr = wire.Conversation{Messages: written.Rejected}.Record()
	if err = cmp.Or(err, rejectedErr); err != nil {
		return l, err
	}
	if l.Messages[len(l.Messages)-1].Role == record.Assistant || l.Chosen[0].Role != record.Assistant || l.Rejected[0].Role != record.Assistant {
		return l, errors.New("messages must be the prompt alone, and chosen and rejected must each start with the assistant's reply")
	}
	return l, nil
}

// unlearnt lists the messages that have a weight of 0, which is how OpenAI's files keep a reply as context alone.
func unlearnt(line []byte) (positions []int, err error) {
	var written struct{ Messages []struct{ Weight *float64 } }
	if err := json.Unmarshal(line, &written); err != nil {
		return nil, err
	}
	for i, m := range written.Messages {
		switch {
		case m.Weight == nil || *m.Weight == 1:
		case *m.Weight == 0:
			positions = append(positions, i)
		default:
			return nil, fmt.Errorf("message %d has the weight %v, which is neither 0 nor 1", i+1, *m.Weight)
		}
	}
	return positions, nil
}

// kept is [store.Folder.Select], with each trial's messages.
func kept(folder *store.Folder, keep func(record.Trial) bool) iter.Seq2[record.Trial, error] {
	return func(yield func(record.Trial, error) bool) {
		found, err := folder.Select(keep)
		if err != nil {
			yield(record.Trial{}, err)
			return
		}
		for _, trial := range found {
			if trial.Messages, err = folder.Transcript(trial); !yield(trial, err) || err != nil {
				return
			}
		}
	}
}

// FromRun yields a lesson for each trial that passed.
func FromRun(folder *store.Folder) Lessons {
	tools := agent.Tools
	if folder.Run.Settings.AsPublished {
		tools = nil // its prompts describe them
	}
	return func(yield func(Lesson, error) bool) {
		for trial, err := range kept(folder, func(t record.Trial) bool { return t.Status == record.Passed && t.Turns > 0 }) {
			if !yield(Lesson{Origin: folder.Dir + ": " + trial.String(), Messages: trial.Messages, Tools: tools}, err) {
				return
			}
		}
	}
}
