package credit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"skillslate/results/jsonl"
)

// The limits of a file are far above a training step's.
const (
	maxBatchTokens = 1 << 26
	// MaxReads is that of one rollout.
	MaxReads = 10_000
)

// A Finder gives a rollout its reads and its decision, from other fields of its line.
type Finder func(line []byte, r *Rollout) error

// ReadBatch reads a rollout from each line of JSON, and checks it for the method. An error names the line.
// Without a finder, each line must have its reads.
func (m Method) ReadBatch(r io.Reader, find Finder) (batch []Rollout, err error) {
	tokens := 0
	for line, err := range jsonl.Lines(r) {
		var rollout Rollout
		if err == nil {
			rollout, err = m.parse(line.Text, find)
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

func (m Method) parse(line []byte, find Finder) (Rollout, error) {
	// A reward of null is an error's. One that is left out, like reads, is more likely misspelt.
	var written struct {
		Rollout
		Group  json.RawMessage `json:"group"` // other trainers often number their groups
		Reward json.RawMessage `json:"reward"`
		Mask   []float64       `json:"loss_mask"` // a tensor's is often written as 1.0
	}
	if err := json.Unmarshal(line, &written); err != nil {
		return Rollout{}, fmt.Errorf("each line must be one rollout, as a JSON object: %w", err)
	}
	written.LossMask = make([]int, len(written.Mask))
	for token, generated := range written.Mask {
		if written.LossMask[token] = int(generated); generated != 0 && generated != 1 {
			return Rollout{}, errBadMask
		}
	}
	switch rewarded := json.Unmarshal(written.Reward, &written.Rollout.Reward) == nil; {
	case find == nil && (written.Reads == nil || !rewarded):
		return Rollout{}, errors.New("a rollout needs reads, a list that may be empty, and reward, a number or null")
	case find != nil && (written.Reads != nil || !rewarded):
		return Rollout{}, errors.New("a rollout needs reward, a number or null, and no reads, which are found in its tokens")
	case len(written.Reads) > MaxReads:
		return Rollout{}, fmt.Errorf("the rollout has over %d reads", MaxReads)
	case find != nil:
		if err := find(line, &written.Rollout); err != nil {
			return Rollout{}, err
		}
	}
	if json.Unmarshal(written.Group, &written.Rollout.Group) != nil {
		written.Rollout.Group = string(written.Group)
	}
	return written.Rollout, m.Check(written.Rollout)
}

// Write prints a line of JSON for each rollout, or for each one's credit.
func Write[T Rollout | Credit](w io.Writer, batch []T) error {
	encoder := json.NewEncoder(w)
	for _, item := range batch {
		if err := encoder.Encode(item); err != nil {
			return err
		}
	}
	return nil
}
