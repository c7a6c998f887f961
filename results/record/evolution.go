package record

// Evolution is what a run that evolves a skill's text adds to run.json.
type Evolution struct {
	Target   string            `json:"target"` // feedback, answer, description or body
	Settings map[string]string `json:"settings"`
}

// An Edit is one change to a text.
type Edit struct {
	Op      string `json:"op"`
	Target  string `json:"target,omitempty"`
	Content string `json:"content,omitempty"`
	Skipped string `json:"skipped,omitempty"` // why it was not applied
}

// A Fitness is how a text did on some items.
type Fitness struct {
	Items   int                `json:"items"`
	Score   float64            `json:"score"`             // the mean of Kinds, so that each kind counts alike
	Kinds   map[string]float64 `json:"kinds"`             // the mean score of each kind of item
	Success float64            `json:"success,omitempty"` // the share of tasks that passed, where items are tasks
	Cost    float64            `json:"cost,omitempty"`    // of all its mistakes
}

// A Contest is two texts on the same items, with the same luck.
type Contest struct {
	Before Fitness `json:"before"`
	After  Fitness `json:"after"`
}

// A Decision is what became of a step's edits.
type Decision string

// The decisions.
const (
	Accepted Decision = "accepted"
	Rejected Decision = "rejected"
	Skipped  Decision = "skipped"  // nothing failed, so no edit was asked for
	Proposed Decision = "proposed" // no gate can judge it
)

// An EvolutionStep is one line of an evolution's steps.jsonl.
type EvolutionStep struct {
	Step       int      `json:"step"` // from 1
	Decision   Decision `json:"decision"`
	Reason     string   `json:"reason"`
	Failures   []string `json:"failures,omitempty"` // the training items that the optimiser was shown
	MaxEdits   int      `json:"max_edits"`
	Edits      []Edit   `json:"edits,omitempty"`
	Current    string   `json:"current"`             // the hash of the text before the step
	Candidate  string   `json:"candidate,omitempty"` // and of the edited one
	Diff       string   `json:"diff,omitempty"`
	Validation *Contest `json:"validation,omitempty"` // if the candidate was scored
	Rerun      *Contest `json:"rerun,omitempty"`      // if a win had to be confirmed
	Calls      int      `json:"calls"`
	Tokens     int      `json:"tokens"`
}

// Evolved is result.json, which an evolution writes last.
type Evolved struct {
	Steps       int      `json:"steps"`
	Stop        string   `json:"stop"` // why there were no more steps
	Diff        string   `json:"diff"` // from the initial file to the evolved one
	TokensAdded int      `json:"tokens_added"`
	Validation  *Contest `json:"validation,omitempty"` // the initial text and the evolved one
	Test        *Contest `json:"test,omitempty"`
	// Gain is the 95% interval of the change on the test part.
	Gain     *[2]float64 `json:"gain_interval,omitempty"`
	NoSkill  *Fitness    `json:"no_skill,omitempty"` // the test part, with the skill withheld
	Feedback *Feedback   `json:"feedback,omitempty"`
	Notes    []string    `json:"notes,omitempty"`
	Calls    int         `json:"calls"`
	Tokens   int         `json:"tokens"`
}

// Feedback is what evolving a predictor of users' feedback adds to its result.
type Feedback struct {
	Census
	Rows []Predictions `json:"rows"`
	// Reasons are the rationales of training records that were rightly called unresolved, the latest first.
	Reasons []string `json:"reasons,omitempty"`
}

// A Census tells what became of a log's records.
type Census struct {
	Records int        `json:"records"`
	Dropped []Dropped  `json:"dropped"`
	Parts   []PartSize `json:"parts"`
}

// Dropped is the records that cleaning left out for one reason.
type Dropped struct {
	Reason  string `json:"reason"`
	Records int    `json:"records"`
}

// A PartSize counts the clean records of train, validation or test.
type PartSize struct {
	Part          string `json:"part"`
	Conversations int    `json:"conversations"`
	Resolved      int    `json:"resolved"`
	Unresolved    int    `json:"unresolved"`
	Balanced      int    `json:"balanced"`
}

// Predictions are those of one predictor on one part. Resolved is positive, and an unparsable reply is counted as the wrong label.
type Predictions struct {
	Predictor        string     `json:"predictor"`
	Part             string     `json:"part"`
	Records          int        `json:"records"`
	Conversations    int        `json:"conversations"`
	TP               int        `json:"tp"`
	FN               int        `json:"fn"`
	FP               int        `json:"fp"`
	TN               int        `json:"tn"`
	Unparsable       int        `json:"unparsable"`
	Accuracy         float64    `json:"accuracy"`
	Interval         [2]float64 `json:"interval"` // Wilson's, at 95%
	BalancedAccuracy float64    `json:"balanced_accuracy"`
}
