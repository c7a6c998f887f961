package credit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"

	"skillslate/results/jsonl"
)

// readCredits reads a program's answer to a batch. It stops at the first bad line, so a flood costs nothing.
func readCredits(r io.Reader, batch []Rollout) (credits []Credit, err error) {
	for line, err := range jsonl.Lines(r) {
		var c Credit
		if err == nil && len(credits) == len(batch) {
			err = fmt.Errorf("the batch has only %d rollouts", len(batch))
		} else if err == nil {
			c, err = parseCredit(line.Text, batch[len(credits)])
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of its output: %w", line.Number, err)
		}
		credits = append(credits, c)
	}
	return credits, nil
}

// A finite number refuses null, which is how JavaScript writes NaN, and which a float64 would take for 0.
type finite float64

func (f *finite) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if *f = finite(value); err != nil || math.Abs(value) > maxReward {
		return fmt.Errorf("%.40s is not a finite number within ±%g", text, maxReward)
	}
	return nil
}

// notFinite is how other languages write what JSON cannot hold.
var notFinite = regexp.MustCompile(`(?i)[\[,:]\s*([-+]?(?:nan|inf|infinity))\s*[\],}]`)

func parseCredit(line []byte, r Rollout) (c Credit, err error) {
	var written struct {
		TaskAdvantage     *finite  `json:"task_advantage"`
		TaskWeight        []finite `json:"task_weight"`
		SelectorWeight    []finite `json:"selector_weight"`
		SelectorAdvantage []finite `json:"selector_advantage"`
	}
	if err := json.Unmarshal(line, &written); err != nil {
		if match := notFinite.FindSubmatch(line); match != nil {
			return c, fmt.Errorf("%s is not a finite number", match[1])
		}
		return c, err
	}
	if written.TaskAdvantage == nil {
		return c, errors.New("task_advantage is missing, or not a finite number")
	}
	list := func(name string, numbers []finite) []float64 {
		if len(numbers) != len(r.LossMask) && err == nil {
			err = fmt.Errorf("%s has %d numbers, and the rollout has %d tokens", name, len(numbers), len(r.LossMask))
		}
		values := make([]float64, len(numbers))
		for i, number := range numbers {
			values[i] = float64(number)
		}
		return values
	}
	c = Credit{
		float64(*written.TaskAdvantage), list("task_weight", written.TaskWeight),
		list("selector_weight", written.SelectorWeight), list("selector_advantage", written.SelectorAdvantage),
	}
	if err != nil {
		return c, err
	}
	return c, c.check(r)
}

func (c Credit) check(r Rollout) error {
	for token, generated := range r.LossMask {
		switch task, selector := c.TaskWeight[token], c.SelectorWeight[token]; {
		case task < 0 || selector < 0:
			return fmt.Errorf("token %d has a negative weight; the sign belongs in the advantage", token)
		case task > 0 && selector > 0:
			return fmt.Errorf("token %d is in both channels", token)
		case task+selector > 0 && (generated == 0 || r.Reward == nil):
			return fmt.Errorf("token %d has a weight, though it was not generated or its rollout has no reward", token)
		}
	}
	return nil
}
