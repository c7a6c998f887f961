package record

// A Curriculum is what a step of SKILL0 adds to its line of steps.jsonl.
type Curriculum struct {
	Budget int      `json:"budget"` // the most skills that the step's stage allows
	Active []string `json:"active"` // the skills that its rollouts could be given, by name
	// Prompted is the mean number of tokens in the prompt of a turn of its rollouts.
	Prompted float64 `json:"prompt_tokens_per_turn"`
	// Checks has the one made after the step's update, if any. The first step may also have one from before it.
	Checks []Check `json:"checks,omitempty"`
}

// A Check measures each skill of a bank, and selects those that the next steps get.
type Check struct {
	AfterStep int           `json:"after_step"`
	Budget    int           `json:"budget"` // of the next step
	Skills    []Helpfulness `json:"skills"` // by name
	Selected  []string      `json:"selected"`
	Rollouts  int           `json:"rollouts"` // that it took
}

// Helpfulness counts the successes in pairs of trials, one with a skill and one with none.
type Helpfulness struct {
	Skill   string `json:"skill"`
	Pairs   int    `json:"pairs"` // in which both were graded
	With    int    `json:"with"`
	Without int    `json:"without"`
}

// Delta is the rate of success with the skill less that without it.
func (h Helpfulness) Delta() float64 { return float64(h.With-h.Without) / float64(max(h.Pairs, 1)) }
