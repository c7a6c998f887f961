// Package export writes stored trials in other programs' formats.
package export

import (
	"context"
	"errors"
	"fmt"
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

// A Part is the trials of one run, in the leaderboard's order.
type Part struct {
	From   *store.Folder
	Trials []record.Trial
	NotRun int // of all that an evaluation plans
}

// A Selection is the trials to be exported.
type Selection []Part

// Len counts the trials.
func (s Selection) Len() (count int) {
	for _, part := range s {
		count += len(part.Trials)
	}
	return count
}

// Select finds the trials that a filter keeps. A value that no trial could have is an error, as is finding none.
func Select(folders []*store.Folder, filter Filter) (found Selection, err error) {
	if err := filter.check(folders); err != nil {
		return nil, err
	}
	for i, folder := range folders {
		if folder.Run.IsSFT() {
			return nil, fmt.Errorf("%s is an sft run, which has no trials", folder.Dir)
		}
		if at := slices.IndexFunc(folders[:i], func(earlier *store.Folder) bool { return earlier.Run.Overlaps(folder.Run) }); at >= 0 {
			return nil, fmt.Errorf("%s and %s are of the same run and share tasks, so trials would be there twice; name only one", folders[at].Dir, folder.Dir)
		}
		all, err := folder.Select(func(record.Trial) bool { return true })
		if err != nil {
			return nil, err
		}
		part := Part{From: folder}
		if folder.Run.Training == nil {
			part.NotRun = folder.Run.TrialCount() - len(all)
		}
		part.Trials = slices.DeleteFunc(all, func(trial record.Trial) bool { return !filter.keeps(trial) })
		found = append(found, part)
	}
	if found.Len() == 0 {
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

// Each converts the trials, with their messages and several at once, and writes what comes of each in their order.
func Each[T any](ctx context.Context, trials Selection, convert func(Trial) (T, error), write func(T) error) error {
	for _, part := range trials {
		prepare := func(trial record.Trial) (T, error) { return convert(Trial{trial, part.From}) }
		if err := store.WithTranscripts(ctx, part.From, part.Trials, prepare, write); err != nil {
			return err
		}
	}
	return nil
}
