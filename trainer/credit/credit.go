// Package credit decides how much each token of a batch of rollouts counts in the loss, and in which direction.
//
// There are two channels, on disjoint tokens. The task channel carries the reward. The selector channel,
// in the methods that have one, credits the tokens that name a skill for that choice alone.
package credit

import (
	"math"
	"slices"

	"skillslate/results/record"
)

// A Span is a half-open range of a rollout's tokens.
type Span [2]int

func (s Span) within(outer Span) bool { return outer[0] <= s[0] && s[0] < s[1] && s[1] <= outer[1] }

// A Read is one skill opened by one tool call. One call can hold several.
type Read struct {
	Category record.Category `json:"category"`
	Call     Span            `json:"call"`
	// Identity is the tokens of Call that spell the skill's name. It is empty if none do, as with a glob.
	Identity Span `json:"identity,omitzero"`
}

func (r Read) spelled() bool { return r.Identity[0] < r.Identity[1] }

// A Rollout is one trajectory. Those of one prompt are a group.
type Rollout struct {
	Group    string   `json:"group"`
	Reward   *float64 `json:"reward"`    // nil for an error, which gets no credit and moves no other's
	LossMask []int    `json:"loss_mask"` // 1 on generated tokens
	Reads    []Read   `json:"reads"`
	// NoSkillReward is the mean reward of the prompt's rollouts without a slate. Only group-regret wants it.
	NoSkillReward *float64 `json:"no_skill_reward,omitempty"`
	// NothingFits says that the slate has no oracle. Decision is the tokens that commit the agent to reading or to not
	// reading, and is empty if there are none. Only skillgate-abstain wants the two.
	NothingFits *bool `json:"nothing_fits,omitempty"`
	Decision    *Span `json:"decision,omitempty"`
}

// Credit is a rollout's part in the loss. Each list has an entry for each token.
type Credit struct {
	TaskAdvantage     float64   `json:"task_advantage"`
	TaskWeight        []float64 `json:"task_weight"`
	SelectorWeight    []float64 `json:"selector_weight"`
	SelectorAdvantage []float64 `json:"selector_advantage"`
}

// Live is false if both channels are silent for the rollout.
func (c Credit) Live() bool {
	weighs := func(weight float64) bool { return weight != 0 }
	return c.TaskAdvantage != 0 && slices.ContainsFunc(c.TaskWeight, weighs) || slices.ContainsFunc(c.SelectorWeight, weighs)
}

// Assign credits a batch of rollouts that [Method.Check] accepts, by a built-in rule. The weights of each channel that is
// not silent sum to the number of generated tokens in the batch.
func (m Method) Assign(batch []Rollout) []Credit {
	credits := make([]Credit, len(batch))
	groups := map[string][]int{}
	generated := 0.0
	for i, rollout := range batch {
		tokens := len(rollout.LossMask)
		credits[i] = Credit{TaskWeight: make([]float64, tokens), SelectorWeight: make([]float64, tokens), SelectorAdvantage: make([]float64, tokens)}
		if rollout.Reward != nil {
			groups[rollout.Group] = append(groups[rollout.Group], i)
			generated += m.markTaskTokens(rollout, credits[i].TaskWeight)
		}
	}
	for _, members := range groups {
		m.creditTask(batch, members, credits)
		if m.utility != nil {
			m.creditSelector(batch, members, credits)
		}
		if m.decides {
			creditDecisions(batch, members, credits)
		}
	}
	scale(credits, generated, func(c Credit) []float64 { return c.TaskWeight })
	scale(credits, generated, func(c Credit) []float64 { return c.SelectorWeight })
	return credits
}

// markTaskTokens sets the weights of the task channel's tokens to 1, and returns how many tokens were generated.
func (m Method) markTaskTokens(rollout Rollout, weights []float64) (generated float64) {
	for token, mask := range rollout.LossMask {
		weights[token] = float64(mask)
		generated += float64(mask)
	}
	for _, read := range rollout.Reads {
		if m.masksCalls && read.spelled() {
			clear(weights[read.Call[0]:read.Call[1]])
		}
	}
	return generated
}

// minDeviation is added to a group's deviation before dividing by it.
const minDeviation = 1e-6

func (m Method) creditTask(batch []Rollout, members []int, credits []Credit) {
	rewards := make([]float64, len(members))
	for i, member := range members {
		if rewards[i] = *batch[member].Reward; m.bonus != nil {
			rewards[i] += m.bonus(batch[member])
		}
	}
	centred, mean := centre(rewards)
	squares := 0.0
	for _, value := range centred {
		squares += value * value
	}
	deviation := math.Sqrt(squares / float64(max(len(members)-1, 1)))
	for i, member := range members {
		if credits[member].TaskAdvantage = centred[i] / (deviation + minDeviation); m.shift != nil {
			credits[member].TaskAdvantage += m.shift(batch[member], mean)
		}
	}
}

// centre subtracts the mean. Equal values give exactly zero, and not what rounding their sum leaves.
func centre(values []float64) (centred []float64, mean float64) {
	for _, value := range values {
		mean += value
	}
	if mean /= float64(len(values)); slices.Min(values) == slices.Max(values) {
		mean = values[0]
	}
	for _, value := range values {
		centred = append(centred, value-mean)
	}
	return centred, mean
}

// creditSelector gives each read whose advantage is not zero a weight of 1, spread over its name.
func (m Method) creditSelector(batch []Rollout, members []int, credits []Credit) {
	var utilities []float64
	for _, member := range members {
		for i := range batch[member].Reads {
			utilities = append(utilities, m.utility(batch[member].Reads, i))
		}
	}
	if len(utilities) == 0 {
		return
	}
	advantages, _ := centre(utilities)
	for _, member := range members {
		for _, read := range batch[member].Reads {
			credits[member].selects(read.Identity, advantages[0])
			advantages = advantages[1:]
		}
	}
}

// selects spreads a weight of 1 over an action's tokens, in the selector channel alone, unless its advantage is zero.
func (c Credit) selects(action Span, advantage float64) {
	for token := action[0]; token < action[1] && advantage != 0; token++ {
		c.TaskWeight[token], c.SelectorWeight[token], c.SelectorAdvantage[token] = 0, 1/float64(action[1]-action[0]), advantage
	}
}

// scale makes a channel's weights sum to total, unless it has none.
func scale(credits []Credit, total float64, channel func(Credit) []float64) {
	sum := 0.0
	for _, credit := range credits {
		for _, weight := range channel(credit) {
			sum += weight
		}
	}
	for i := 0; sum > 0 && i < len(credits); i++ {
		weights := channel(credits[i])
		for token := range weights {
			weights[token] *= total / sum
		}
	}
}
