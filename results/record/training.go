package record

// Training is what a training run adds to run.json.
type Training struct {
	Method   string            `json:"method"`
	Settings map[string]string `json:"settings"`
}

// IsSFT reports whether the run learnt from stored conversations, and so played no tasks.
func (r *Run) IsSFT() bool { return r.Training != nil && len(r.Tasks) == 0 }

// Sampled is a reply as a local model made it. Training takes these very ids, and never encodes the text again.
type Sampled struct {
	Tokens   []int32   // the context, and then the reply with its end token
	From     int       // where the reply starts in Tokens
	LogProbs []float32 // of each of the reply's tokens

	Text      string // of the reply's tokens, reasoning and all
	Ends      []int  // where each of them ends in Text
	ContentAt int    // where the message's Content starts in Text
}

// A Channel is the part of the loss that a token is in.
type Channel string

// The channels. A masked token is in neither.
const (
	TaskChannel     Channel = "task"
	SelectorChannel Channel = "selector"
	Masked          Channel = "masked"
)

// A Stretch is consecutive tokens that have the same credit.
type Stretch struct {
	Text      string  `json:"text"`
	Tokens    int     `json:"tokens"`
	Channel   Channel `json:"channel"`
	Weight    float64 `json:"weight"` // of each, with lambda in a selector's
	Advantage float64 `json:"advantage"`
}

// A Rollout is a trial's part in a step of training.
type Rollout struct {
	Step      int  `json:"step"`
	Group     int  `json:"group"`     // counts the prompts drawn since the run began
	Length    int  `json:"length"`    // tokens in its longest context, with the reply
	Generated int  `json:"generated"` // tokens
	Trained   bool `json:"trained"`   // false for an error, and in a group whose channels were both silent

	// The rest is set if it was trained.
	Advantage        float64   `json:"advantage"`                   // of the task channel
	IdentityShare    *float64  `json:"identity_share,omitempty"`    // of its loss weight, on tokens that name a skill; nil if none do
	OracleAdvantages []float64 `json:"oracle_advantages,omitempty"` // on the name of each read of the oracle
}

// A Step is one line of steps.jsonl.
type Step struct {
	Step         int     `json:"step"` // from 1
	Loss         float64 `json:"loss"`
	Rate         float64 `json:"rate"`
	GradientNorm float64 `json:"gradient_norm"`     // before clipping
	Tokens       int     `json:"tokens"`            // in the loss
	Skipped      string  `json:"skipped,omitempty"` // why the weights were left as they were
	*Reinforced
	*Curriculum
	Seconds float64 `json:"seconds"`
}

// Reinforced is what a step of GRPO adds.
type Reinforced struct {
	Behaviour
	KL         float64    `json:"kl"`        // from the start, for each token in the loss
	RatioGap   float64    `json:"ratio_gap"` // the most that the trainer's and the sampler's log-probabilities differ
	Groups     int        `json:"groups"`
	Silent     int        `json:"silent_groups"` // of those, the ones left out
	Validation *Behaviour `json:"validation,omitempty"`
}

// Behaviour sums up some trials. Its means are over those that were graded.
type Behaviour struct {
	Trials             int     `json:"trials"`
	Errors             int     `json:"errors"`
	Reward             float64 `json:"reward"`
	OracleExposure     float64 `json:"oracle_exposure"`
	MisleadingExposure float64 `json:"misleading_exposure"`
	CleanSingleOracle  float64 `json:"clean_single_oracle"`
	ReadsPerTrial      float64 `json:"reads_per_trial"`

	NothingFits   int      `json:"nothing_fits,omitempty"`   // graded trials whose slate had no oracle
	NeedlessReads *float64 `json:"needless_reads,omitempty"` // the share of those that read a skill
}
