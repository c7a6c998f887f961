package local

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/trainer/model"
)

// A Chooser weighs given replies by a model's log-probabilities, and samples nothing. Nothing else may use the model meanwhile.
type Chooser struct {
	Policy Policy
	Model  *model.Model
}

// A Choice is a conversation, and the ways in which its reply may go on.
type Choice struct {
	Tokens  int // of the longest
	endings []model.Sequence
}

// Choice encodes a conversation whose reply starts with opening, and goes on with one of the endings.
func (c Chooser) Choice(messages []record.Message, opening string, endings ...string) (choice Choice, err error) {
	text, err := c.Policy.render(messages, nil, true)
	if err != nil {
		return choice, policy.Refusef("%v", err)
	}
	prompt, err := c.Policy.tokenizer.Encode(text + opening)
	if err != nil {
		return choice, policy.Refusef("%v", err)
	}
	for _, ending := range endings {
		rest, err := c.Policy.tokenizer.Continue(ending)
		if err != nil {
			return choice, policy.Refusef("%v", err)
		}
		s := model.Sequence{Tokens: slices.Concat(prompt, rest)}
		for at := len(prompt); at < len(s.Tokens); at++ {
			s.Targets = append(s.Targets, at)
		}
		choice.Tokens, choice.endings = max(choice.Tokens, len(s.Tokens)), append(choice.endings, s)
	}
	if choice.Tokens > c.Model.Context {
		err = fmt.Errorf("%w: it has %d tokens, and the context %d", policy.ErrOverflow, choice.Tokens, c.Model.Context)
	}
	return choice, err
}

// Weigh returns the log-probability of each ending of each choice. What their prompts start with alike is computed once.
func (c Chooser) Weigh(ctx context.Context, choices []Choice) ([][]float64, error) {
	c.Policy.Sampler.Reset() // its cache may hold most of the device's memory
	var sequences []model.Sequence
	for _, choice := range choices {
		sequences = append(sequences, choice.endings...)
	}
	ofTokens, err := c.Model.LogProbs(ctx, sequences, 1)
	if err != nil {
		return nil, err
	}
	sums := make([]float64, len(sequences))
	for i, logProbs := range ofTokens {
		for _, logProb := range logProbs {
			sums[i] += float64(logProb)
		}
	}
	if slices.ContainsFunc(sums, math.IsNaN) {
		return nil, errors.New("the model's logits are not finite")
	}
	weights := make([][]float64, len(choices))
	for i, choice := range choices {
		weights[i], sums = sums[:len(choice.endings)], sums[len(choice.endings):]
	}
	return weights, nil
}
