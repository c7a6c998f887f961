// Package record has the nouns that every part shares, as a run folder stores them.
package record

import (
	"fmt"
	"slices"
)

// A Category is a skill's part in a slate.
type Category string

// The categories, in the order of a slate before it is shuffled.
const (
	Oracle     Category = "oracle"
	Misleading Category = "misleading"
	Relevant   Category = "relevant"
	Irrelevant Category = "irrelevant"
)

// A Status is how a trial came out.
type Status string

// An Error is a fault of ours or of a server. It is never a score.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	Error  Status = "error"
)

// A Stop is why an episode ended. Whatever it is, the trial is still graded.
type Stop string

// The ends of an episode.
const (
	Finished        Stop = "finished" // two replies in a row with no call, or the end of a game
	TurnLimit       Stop = "turn_limit"
	TimeLimit       Stop = "time_limit"
	Repetition      Stop = "repetition"
	ContextOverflow Stop = "context_overflow"
)

// A Key names one trial of a run.
type Key struct {
	Policy    string `json:"policy"`
	Condition string `json:"condition"`
	Benchmark string `json:"benchmark"`
	Task      string `json:"task"`
	Repeat    int    `json:"repeat"`
}

// String is the trial's name within one policy's trials.
func (k Key) String() string {
	return fmt.Sprintf("%s/%s/%s/%d", k.Condition, k.Benchmark, k.Task, k.Repeat)
}

// A Trial is one line of trials.jsonl.
type Trial struct {
	Key
	Status Status   `json:"status"`
	Reward *float64 `json:"reward"` // null for an error
	Stop   Stop     `json:"stop,omitempty"`
	Detail string   `json:"detail,omitempty"` // why it failed, or the error
	Turns  int      `json:"turns"`
	Slate  []Offer  `json:"slate"` // in the order shown
	Reads  []Read   `json:"reads"`
	Tokens Tokens   `json:"tokens"`

	Sandbox string             `json:"sandbox,omitempty"` // wasm or docker
	Parts   map[string]float64 `json:"parts,omitempty"`   // named scores behind the reward

	Routed  *Offer `json:"routed,omitempty"`  // the router's choice; empty if it named no skill
	Cut     int    `json:"cut,omitempty"`     // tool results that were truncated
	CutOff  int    `json:"cut_off,omitempty"` // replies that reached their limit of tokens
	Retries int    `json:"retries,omitempty"` // requests that had to be sent again

	Rollout  *Rollout  `json:"rollout,omitempty"`  // in a training run
	Rendered *Rendered `json:"rendered,omitempty"` // under --context image

	Messages   []Message `json:"-"`                   // stored beside the trials
	Transcript Extent    `json:"transcript,omitzero"` // where
	Digest     string    `json:"digest,omitempty"`    // their [Digest]
}

// NothingFits reports whether the agent had skills to choose from, and none was an oracle. Any read was then needless.
// A router's wrong pick does not count, since the choice was not the agent's.
func (t Trial) NothingFits() bool {
	return t.Routed == nil && len(t.Slate) > 0 && !slices.ContainsFunc(t.Slate, func(o Offer) bool { return o.Category == Oracle })
}

// An Extent is a range of bytes.
type Extent struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
}

// An Offer is a skill as a trial showed it.
type Offer struct {
	Skill    string   `json:"skill"`
	Category Category `json:"category"`
}

// A Read is a tool call opening a skill. Its other files and further pages are not another Read;
// opening its SKILL.md again from the top is.
type Read struct {
	Offer
	Turn int `json:"turn"` // from 1
	Call int `json:"call"` // from 0, within the turn
}

// Tokens are a trial's counts. Prompt and Completion are the server's, summed over turns, and zero for
// a scripted policy. The two skill counts are estimates, so that they compare across models.
type Tokens struct {
	Prompt     int `json:"prompt"`
	Completion int `json:"completion"`
	Skills     int `json:"skills"`  // of the SKILL.md files read or preloaded
	Preload    int `json:"preload"` // of all the slate's SKILL.md files
}
