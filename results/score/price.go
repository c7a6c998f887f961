package score

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Price is in dollars for a million tokens.
type Price struct{ Prompt, Completion float64 }

// Prices are by policy. The one for "" is that of every policy without its own.
type Prices map[string]Price

// Set makes Prices a flag's value, [POLICY=]IN,OUT.
func (p *Prices) Set(text string) error {
	at := strings.LastIndex(text, "=")
	policy := text[:max(at, 0)]
	prompt, completion, _ := strings.Cut(text[at+1:], ",")
	var price Price
	for into, written := range map[*float64]string{&price.Prompt: prompt, &price.Completion: completion} {
		dollars, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(written), "$"), 64)
		if err != nil || dollars < 0 || math.IsNaN(dollars) || dollars > maxPrice {
			return errors.New("use [POLICY=]IN,OUT, in dollars for a million tokens, such as openai:qwen=0.15,0.60")
		}
		*into = dollars
	}
	if _, given := (*p)[policy]; given {
		return errors.New("that policy has a price already")
	}
	if *p == nil {
		*p = Prices{}
	}
	(*p)[policy] = price
	return nil
}

// maxPrice is a dollar a token.
const maxPrice = 1e6

func (p *Prices) String() string { return "" }

// Type names the flag's value in help.
func (p *Prices) Type() string { return "price" }

// isFor allows for the folder in a row's name that tells one policy's runs apart.
func isFor(policy, row string) bool {
	return policy == "" || row == policy || strings.HasPrefix(row, policy+" (")
}

// Cost is the mean dollars of a row's trial, or nil if the row has no price or nobody counted its tokens.
func (p Prices) Cost(row Row) *float64 {
	if row.PromptTokens == nil {
		return nil
	}
	// Backwards, so that the longest name that fits comes first, and "" last.
	for _, policy := range slices.Backward(slices.Sorted(maps.Keys(p))) {
		if price := p[policy]; isFor(policy, row.Policy) {
			return new((*row.PromptTokens*price.Prompt + *row.CompletionTokens*price.Completion) / 1e6)
		}
	}
	return nil
}

// Apply sets each row's Cost. A price that gives no row a cost is an error.
func (p Prices) Apply(rows []Row) error {
	var counted []string
	for i, row := range rows {
		if rows[i].Cost = p.Cost(row); row.PromptTokens != nil {
			counted = append(counted, row.Policy)
		}
	}
	for _, policy := range slices.Sorted(maps.Keys(p)) {
		switch {
		case counted == nil:
			return errors.New("--price needs a policy whose tokens were counted, and these runs have none")
		case !slices.ContainsFunc(counted, func(name string) bool { return isFor(policy, name) }):
			return fmt.Errorf("--price names %s, which is not among the policies whose tokens were counted: %s", policy, strings.Join(slices.Compact(counted), ", "))
		}
	}
	return nil
}
