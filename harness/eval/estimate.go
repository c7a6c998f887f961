package eval

import (
	"cmp"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

// An Estimate is the tokens that a model would spend, guessed from the length of texts.
type Estimate struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Long       int `json:"tokens_at_turn_limit"` // in and out, if the agent used all its turns
}

// Add sums estimates.
func (e *Estimate) Add(other Estimate) {
	e.Prompt, e.Completion, e.Long = e.Prompt+other.Prompt, e.Completion+other.Completion, e.Long+other.Long
}

// What an estimate takes a trial to be. The agent reads one skill of the mean length in its first turn.
const (
	AssumedTurns  = 6
	AssumedReply  = 150 // tokens
	AssumedResult = 250
)

// Estimate guesses at a trial's cost without running it. Each turn sends the whole conversation again.
func (r *Runner) Estimate(request Request) (estimate Estimate) {
	episode := r.Episode(request)
	if episode.Task.Obstructed() != nil {
		return estimate
	}
	openingTokens := func() int {
		opening := episode.Opening()
		return policy.EstimateTokens(opening[0].Content + opening[1].Content)
	}
	if offered := episode.Offer.Skills; request.Condition.routed() && len(offered) > 0 {
		if request.Condition == Router && request.Repeat == request.Draw { // a router is asked once for each order
			estimate.Prompt = openingTokens()
		}
		episode.Offer.Skills = offered[:1]
	}
	setup, skill := episode.Setup(), 0
	if !episode.Offer.Preload {
		for _, entry := range episode.Offer.Skills {
			skill += entry.Tokens() / len(episode.Offer.Skills)
		}
	}
	opening, reply := openingTokens()+policy.EstimateTokens(record.JSON(setup.Tools)), min(AssumedReply, setup.MaxTokens)
	prompts := func(turns int) int {
		return estimate.Prompt + turns*opening + (turns-1)*skill + turns*(turns-1)/2*(reply+AssumedResult)
	}
	limit := cmp.Or(episode.MaxTurns, episode.Task.Limits.Turns)
	turns := min(AssumedTurns, limit)
	if episode.Task.ChoiceOnly() {
		turns = 1
	}
	return Estimate{Prompt: prompts(turns), Completion: turns * reply, Long: prompts(limit) + limit*reply}
}
