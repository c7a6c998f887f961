package credit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits of a batch, far above a training step's.
const (
	maxLineBytes   = 16 << 20
	maxBatchTokens = 1 << 26
)

// ReadBatch reads a rollout from each line of JSON, and checks it for the method. An error names the line.
func (m Method) ReadBatch(r io.Reader) (batch []Rollout, err error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	number, tokens := 1, 0
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		rollout, err := m.parse(lines.Bytes())
		if tokens += len(rollout.LossMask); tokens > maxBatchTokens {
			err = fmt.Errorf("the batch has over %d tokens", maxBatchTokens)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		batch = append(batch, rollout)
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("line %d: %w", number, err)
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
