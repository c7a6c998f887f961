package credit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"skillslate/results/jsonl"
)

// maxBatchTokens is far above a training step's.
const maxBatchTokens = 1 << 26

// ReadBatch reads a rollout from each line of JSON, and checks it for the method. An error names the line.
func (m Method) ReadBatch(r io.Reader) (batch []Rollout, err error) {
	tokens := 0
	for line, err := range jsonl.Lines(r) {
		var rollout Rollout
		if err == nil {
			rollout, err = m.parse(line.Text)
		}
		if tokens += len(rollout.LossMask); tokens > maxBatchTokens {
			err = fmt.Errorf("the batch has over %d tokens", maxBatchTokens)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		batch = append(batch, rollout)
	}
	if len(batch) == 0 {
		return nil, errors.New("no rollouts")
	}
	return batch, nil
}

func (m Method) parse(line []byte) (Rollout, error) {
	// A reward of null is an error's. One that is left out, like reads, is more likely misspelt.
	var written struct {
		Rollout
		Group  json.RawMessage `json:"group"` // other trainers often number their groups
		Reward json.RawMessage `json:"reward"`
	}
	if err := json.Unmarshal(line, &written); err != nil {
		return Rollout{}, err
	}
	if written.Reads == nil || json.Unmarshal(written.Reward, &written.Rollout.Reward) != nil {
		return Rollout{}, errors.New("a rollout needs reads, a list that may be empty, and reward, a number or null")
	}
	if json.Unmarshal(written.Group, &written.Rollout.Group) != nil {
		written.Rollout.Group = string(written.Group)
	}
	return written.Rollout, m.Check(written.Rollout)
}

// Write prints a line of JSON for each rollout's credit.
func Write(w io.Writer, credits []Credit) error {
	encoder := json.NewEncoder(w)
	for _, credit := range credits {
		if err := encoder.Encode(credit); err != nil {
			return err
		}
	}
	return nil
}
