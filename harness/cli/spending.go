package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"skillslate/harness/eval"
	"skillslate/harness/policy"
	"skillslate/harness/policy/endpoint"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/results/table"
)

const maxTokenBudget = 1e15

// budget returns that of --token-budget, if it was given, having put every model of the run on it.
func (f *evalFlags) budget(contestants []*contestant) *policy.Budget {
	if f.tokenBudget == 0 {
		return nil
	}
	budget, endpoints := &policy.Budget{Limit: f.tokenBudget}, []*endpoint.Endpoint{f.suite.claw.judgeAt}
	for _, c := range contestants {
		if endpoints = append(endpoints, c.policyAt, c.routed); c.local != nil {
			c.Policy = budget.Charging(c.Policy)
		}
	}
	for _, e := range endpoints {
		if e != nil {
			e.Charge(budget)
		}
	}
	return budget
}

// A forecast is the trials that one policy has left under one condition, or those of all.
type forecast struct {
	Policy    string `json:"policy,omitempty"`
	Condition string `json:"condition,omitempty"`
	Trials    int    `json:"trials"`
	eval.Estimate
}

func (c *forecast) add(estimate eval.Estimate) {
	c.Trials++
	c.Add(estimate)
}

// graded returns the trials that --out already has. It refuses the folder of another run.
func (f *evalFlags) graded(run *record.Run) (map[record.Key]bool, error) {
	graded := map[record.Key]bool{}
	folder, err := store.Open(f.out)
	if f.out == "" || errors.Is(err, fs.ErrNotExist) {
		return graded, nil
	} else if err != nil {
		return nil, err
	}
	// How policies sample is known only once their servers have been probed.
	for _, policies := range [][]record.Policy{folder.Run.Policies, run.Policies} {
		for i, policy := range policies {
			policies[i] = record.Policy{Name: policy.Name}
		}
	}
	if err := folder.Holds(run); err != nil {
		return nil, err
	}
	for trial, err := range folder.Trials() {
		if err != nil {
			return nil, err
		}
		graded[trial.Key] = trial.Status != record.Error
	}
	return graded, nil
}

// printForecast is --dry-run.
func (f *evalFlags) printForecast(run *record.Run, runner *eval.Runner, requests []eval.Request) error {
	graded, err := f.graded(run)
	if err != nil {
		return err
	}
	total, rows, trials, byPlayer := &forecast{}, []*forecast{}, []record.Key{}, map[[2]string]*forecast{}
	for _, request := range requests {
		key := request.Key()
		player := [2]string{key.Policy, key.Condition}
		if byPlayer[player] == nil {
			byPlayer[player] = &forecast{Policy: key.Policy, Condition: key.Condition}
			rows = append(rows, byPlayer[player])
		}
		if !graded[key] {
			estimate := runner.Estimate(request)
			byPlayer[player].add(estimate)
			total.add(estimate)
			trials = append(trials, key)
		}
	}
	grid := table.Grid{Head: []string{"policy", "condition", "trials", "tokens in", "tokens out", "at the turn limit"}, Labels: 2}
	for _, c := range append(rows, &forecast{"all", "all", total.Trials, total.Estimate}) {
		grid.Rows = append(grid.Rows, []string{c.Policy, c.Condition, strconv.Itoa(c.Trials), strconv.Itoa(c.Prompt), strconv.Itoa(c.Completion), strconv.Itoa(c.Long)})
	}
	document := table.Document{
		Title: fmt.Sprintf("Dry run of protocol %s on %s, fingerprint %s: %d trials to run, %d done",
			run.Protocol, run.Suite, run.Fingerprint(), len(trials), len(requests)-len(trials)),
		Grids: []table.Grid{grid},
		Notes: []string{fmt.Sprintf("Tokens are estimates for a model: four bytes to a token, one skill read, and up to %d turns with replies of %d tokens "+
			"and results of %d. The last column is in and out together, if every trial uses all its turns. Thinking and judges cost more.",
			eval.AssumedTurns, eval.AssumedReply, eval.AssumedResult)},
		Value: map[string]any{"fingerprint": run.Fingerprint(), "rows": rows, "total": total, "trials": trials},
	}
	if f.view.wide {
		for _, key := range trials {
			document.List = append(document.List, key.Policy+" "+key.String())
		}
	}
	return document.Write(os.Stdout, f.view.format)
}
