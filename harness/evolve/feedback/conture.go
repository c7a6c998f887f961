package feedback

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"skillslate/tasks/skill"
)

// A dialogue is one of ConTurE's.
type dialogue struct {
	ID    name `json:"dialog_id"`
	Turns []struct {
		User, Chatbot *string
		Impression    *int `json:"overall impression"`
	}
}

var impressions = map[int]Label{0: Unresolved, 1: Ambiguous, 2: Resolved}

func readConTurE(r io.Reader) (records []*Record, err error) {
	data, err := io.ReadAll(r)
	if err == nil {
		_, err = skill.DecodeText(data)
	}
	if err != nil {
		return nil, err
	}
	fail := func(offset int64, err error) error { return atLine(1+bytes.Count(data[:offset], []byte("\n")), err) }
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return nil, fail(max(bad.Offset-1, 0), plainly(bad))
	}
	decoder, seen := json.NewDecoder(bytes.NewReader(data)), map[name]bool{}
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		start := int64(len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], ", \t\r\n")))
		var d dialogue
		if err := decoder.Decode(&d); err != nil {
			return nil, fail(start, plainly(err))
		}
		turns, err := d.records()
		if err == nil && seen[d.ID] {
			err = fmt.Errorf("the dialog_id %s comes twice", d.ID)
		}
		if err != nil {
			return nil, fail(start, err)
		}
		records, seen[d.ID] = append(records, turns...), true
	}
	return records, err
}

func (d dialogue) records() (records []*Record, err error) {
	if d.ID == "" || d.Turns == nil {
		return nil, errors.New("a JSON array is read as ConTurE, whose dialogues have a dialog_id and turns; write other records one to a line")
	} else if 2*len(d.Turns) > maxMessages {
		return nil, errLongDialogue
	}
	conversation, messages := "conture-"+string(d.ID), make([]Message, 0, 2*len(d.Turns))
	for i, turn := range d.Turns {
		if turn.User == nil || turn.Chatbot == nil || turn.Impression == nil || impressions[*turn.Impression] == "" {
			return nil, fmt.Errorf("turn %d of dialogue %s needs a user, a chatbot and an overall impression of 0, 1 or 2", i, d.ID)
		}
		request, answer := strings.TrimSpace(strings.TrimPrefix(*turn.User, "User:")), strings.TrimSpace(strings.TrimPrefix(*turn.Chatbot, "Chatbot:"))
		if i > 0 {
			records[i-1].Next = request
		}
		records = append(records, &Record{
			ID: fmt.Sprintf("%s-%d", conversation, i), Conversation: conversation, Group: conversation,
			Turn: Turn{History: messages, Request: request, Answer: answer}, Label: impressions[*turn.Impression], Confidence: 1,
		})
		messages = append(messages, Message{user, request}, Message{assistant, answer})
	}
	return records, nil
}
