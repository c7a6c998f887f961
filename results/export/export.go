// Package export writes stored trials in other programs' formats.
package export

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"skillslate/results/record"
	"skillslate/results/store"
)

// A Trial is one with the run that it is of.
type Trial struct {
	record.Trial
	From *store.Folder
}

// A Filter keeps the trials that have one of the values of each list. An empty list keeps all.
type Filter struct{ Policies, Conditions, Statuses []string }

// Trials are in the order of their folders and then the leaderboard's, however they ran.
type Trials []Trial

// Select finds the trials that a filter keeps. A value that no trial could have is an error, as is finding none.
func Select(folders []*store.Folder, filter Filter) (found Trials, err error) {
	if err := filter.check(folders); err != nil {
		return nil, err
	}
	for i, folder := range folders {
		if folder.Run.IsSFT() {
			return nil, fmt.Errorf("%s is an sft run, which has no trials", folder.Dir)
		}
		for _, earlier := range folders[:i] {
			if len(earlier.Run.Differences(folder.Run)) == 0 {
				return nil, fmt.Errorf("%s and %s are the same run, so its trials would be there twice", earlier.Dir, folder.Dir)
			}
		}
		trials, err := folder.Select(filter.keeps)
		if err != nil {
			return nil, err
		}
		for _, trial := range trials {
			found = append(found, Trial{trial, folder})
		}
	}
	if found == nil {
		return nil, errors.New("nothing to export: no trial has that status, policy and condition")
	}
	return found, nil
}

func (f Filter) keeps(trial record.Trial) bool {
	among := func(values []string, value string) bool { return len(values) == 0 || slices.Contains(values, value) }
	return among(f.Policies, trial.Policy) && among(f.Conditions, trial.Condition) && among(f.Statuses, string(trial.Status))
}

func (f Filter) check(folders []*store.Folder) error {
	var policies, conditions []string
	for _, folder := range folders {
		for _, policy := range folder.Run.Policies {
			policies, conditions = append(policies, policy.Name), append(conditions, folder.Run.ConditionsOf(policy)...)
		}
	}
	known := func(what string, values, all []string) error {
		for _, value := range values {
			if !slices.Contains(all, value) {
				return fmt.Errorf("the runs have no %s %q: use one of %q", what, value, slices.Compact(slices.Sorted(slices.Values(all))))
			}
		}
		return nil
	}
	statuses := []string{string(record.Passed), string(record.Failed), string(record.Error)}
	return errors.Join(known("policy", f.Policies, policies), known("condition", f.Conditions, conditions), known("status", f.Statuses, statuses))
}

// WithMessages yields the trials, reading one transcript at a time.
func (trials Trials) WithMessages() iter.Seq2[Trial, error] {
	return func(yield func(Trial, error) bool) {
		for _, trial := range trials {
			var err error
			if trial.Messages, err = trial.From.Transcript(trial.Trial); !yield(trial, err) || err != nil {
				return
			}
		}
	}
}
