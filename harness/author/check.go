// Package author checks that a suite's tasks and slates are sound.
package author

import (
	"context"
	"fmt"
	"slices"

	"skillslate/harness/eval"
	"skillslate/harness/policy"
	"skillslate/harness/policy/scripted"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/cases"
)

// A Problem is a claim about a task that does not hold.
type Problem struct {
	Benchmark string `json:"benchmark"`
	Task      string `json:"task"`
	Problem   string `json:"problem"`
}

// A Report is what checking a suite found.
type Report struct {
	Tasks    int       `json:"tasks"`
	Trials   int       `json:"trials"`
	Errors   int       `json:"errors"` // trials that could not be run; each is a problem too
	Problems []Problem `json:"problems"`
	Missing  []string  `json:"missing,omitempty"` // what a run would lack
	Cues     []Cue     `json:"cues"`
}

// Sound reports whether nothing was found.
func (r Report) Sound() bool {
	return len(r.Problems)+len(r.Missing) == 0 && !slices.ContainsFunc(r.Cues, Cue.Failed)
}

// Proofs are the trials that show tasks to be sound, and how each must come out.
type Proofs struct {
	Requests []eval.Request
	tasks    []*tasks.Task
	want     map[record.Key]record.Status
}

// PlanProofs has each task played by doing nothing and, as far as it knows what they come to,
// by its solution and by following the oracle and each misleading skill.
func PlanProofs(all []*tasks.Task) Proofs {
	p := Proofs{tasks: all, want: map[record.Key]record.Status{}}
	for _, task := range all {
		claim := func(name string, player policy.Policy, want record.Status) {
			request := eval.Request{Player: &eval.Player{Name: name, Policy: player}, Task: task, Condition: eval.Mixed}
			p.Requests, p.want[request.Key()] = append(p.Requests, request), want
		}
		if task.HasSolution() {
			claim("the solution", scripted.Solution, record.Passed)
		}
		if !task.WantsNothing() {
			claim("doing nothing", scripted.Nop, record.Failed)
		}
		for _, entry := range task.Slate.Entries {
			switch {
			case entry.Script == "":
			case entry.Category == record.Oracle:
				claim("following the oracle", scripted.Follow(entry, entry.Script), record.Passed)
			default:
				claim(fmt.Sprintf("following %s (fault: %s)", entry.ID, entry.Fault), scripted.Follow(entry, entry.Script), record.Failed)
			}
		}
	}
	return p
}

// leastForCues is how many slates it takes for a cue's rate to be more than luck.
const leastForCues = 100

func (p Proofs) cues() []Cue {
	contested := slices.DeleteFunc(slices.Clone(p.tasks), func(task *tasks.Task) bool {
		_, hasOracle := task.Oracle()
		return !hasOracle || task.Benchmark == cases.Benchmark || !slices.ContainsFunc(task.Slate.Entries, func(e tasks.Entry) bool { return e.Category == record.Misleading })
	})
	if len(contested) < leastForCues {
		return []Cue{}
	}
	return MeasureCues(contested)
}

// Check runs the proofs, calling done after each, and measures the cues.
func (p Proofs) Check(ctx context.Context, runner *eval.Runner, done func(record.Trial)) (Report, error) {
	report := Report{Tasks: len(p.tasks), Trials: len(p.Requests), Problems: []Problem{}, Cues: p.cues()}
	found := map[record.Key]string{}
	for trial, err := range runner.Run(ctx, p.Requests) {
		if err != nil {
			return report, err
		}
		done(trial)
		switch trial.Status {
		case p.want[trial.Key]:
		case record.Passed:
			found[trial.Key] = "passes"
		case record.Failed:
			found[trial.Key] = "fails: " + trial.Detail
		case record.Error:
			found[trial.Key] = "could not be run: " + trial.Detail
			report.Errors++
		}
	}
	for _, request := range p.Requests {
		if key := request.Key(); found[key] != "" {
			report.Problems = append(report.Problems, Problem{key.Benchmark, key.Task, key.Policy + " " + found[key]})
		}
	}
	return report, nil
}
