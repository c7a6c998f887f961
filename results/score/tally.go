// Package score turns stored trials into a leaderboard, and two runs into a comparison.
// It counts in whole numbers, task by task, so the order in which trials ended changes nothing.
package score

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/results/store"
)

// An outcome is what the tables need of a trial. Its status is empty until the trial has been run.
type outcome struct {
	status                     record.Status
	stop                       record.Stop
	erred                      bool // whatever it is scored as
	cutOff, nothingFits        bool
	oracle, misleading         bool
	routed, routedToOracle     bool
	skills, turns              int32
	prompt, completion         int32
	skillTokens, preloadTokens int32
}

func summarise(trial record.Trial) outcome {
	o := outcome{
		status: trial.Status, erred: trial.Status == record.Error, stop: trial.Stop, cutOff: trial.CutOff > 0, turns: int32(trial.Turns),
		routed: trial.Routed != nil, routedToOracle: trial.Routed != nil && trial.Routed.Category == record.Oracle,
		prompt: int32(trial.Tokens.Prompt), completion: int32(trial.Tokens.Completion),
		skillTokens: int32(trial.Tokens.Skills), preloadTokens: int32(trial.Tokens.Preload), nothingFits: trial.NothingFits(),
	}
	for i, read := range trial.Reads {
		if !slices.ContainsFunc(trial.Reads[:i], func(earlier record.Read) bool { return earlier.Skill == read.Skill }) {
			o.skills++
		}
		o.oracle = o.oracle || read.Category == record.Oracle
		o.misleading = o.misleading || read.Category == record.Misleading
	}
	return o
}

// A series is one policy under one condition.
type series struct {
	policy, condition string
	setup             string        // all that decides its results, so that only its own shards join it
	source            *store.Folder // the first of its folders
	folders           []*store.Folder
	tasks             [][]outcome // by task and repeat; nil for a task of a shard that is not here
}

// A Tally is the trials of runs that share their tasks and slates.
type Tally struct {
	run     *record.Run
	series  []*series
	shards  []record.Shard
	present []bool // for each task, whether any of the shards has it
}

// Load reads run folders, and joins the shards of a run.
func Load(folders []*store.Folder) (*Tally, error) {
	t := &Tally{run: folders[0].Run, present: make([]bool, len(folders[0].Run.Tasks))}
	for _, folder := range folders {
		if err := folder.RefuseEvolution(); err != nil {
			return nil, err
		}
		if folder.Run.IsHelpfulness() {
			return nil, fmt.Errorf("%s measured skills, each on its own tasks, so its trials are not ranked; report it by itself", folder.Dir)
		}
		if folder.Run.Training != nil {
			return nil, fmt.Errorf("%s is a training run; to score its model, use eval --policy %s", folder.Dir, filepath.Join(folder.Dir, store.ModelDir))
		}
		if err := sameFingerprint(folders[0], folder); err != nil {
			return nil, err
		}
		if err := t.add(folder); err != nil {
			return nil, err
		}
	}
	t.tellApart()
	return t, nil
}

func sameFingerprint(a, b *store.Folder) error {
	if differences := a.Run.FingerprintDifferences(b.Run); len(differences) > 0 {
		return fmt.Errorf("%s and %s differ in their tasks, slates or protocol (fingerprints %s and %s), so they are not ranked together; the first has %s",
			a.Dir, b.Dir, a.Run.Fingerprint(), b.Run.Fingerprint(), strings.Join(differences, "; "))
	}
	return nil
}

// claim sets aside a folder's tasks in a series.
func (t *Tally) claim(s *series, folder *store.Folder) error {
	for position, task := range folder.Run.Tasks {
		if !folder.Run.Shard.Has(position) {
			continue
		}
		if s.tasks[position] != nil {
			other := s.folders[slices.IndexFunc(s.folders, func(f *store.Folder) bool { return f.Run.Shard.Has(position) })]
			return fmt.Errorf("shard %s is doubled: %s repeats trials of %s (%s under %s, shard %s); they would count twice",
				folder.Run.Shard, folder.Dir, other.Dir, s.policy, s.condition, other.Run.Shard)
		}
		s.tasks[position], t.present[position] = make([]outcome, task.Repeats), true
	}
	s.folders = append(s.folders, folder)
	return nil
}

func (t *Tally) add(folder *store.Folder) error {
	run, own := folder.Run, map[[2]string]*series{}
	if !slices.Contains(t.shards, run.Shard) {
		t.shards = append(t.shards, run.Shard)
	}
	for _, policy := range run.Policies {
		for _, condition := range run.ConditionsOf(policy) {
			s, err := t.seriesFor(folder, policy, condition)
			if err == nil {
				err = t.claim(s, folder)
			}
			if err != nil {
				return err
			}
			own[[2]string{policy.Name, condition}] = s
		}
	}
	for trial, err := range folder.Trials() {
		if err != nil {
			return err
		}
		o := summarise(trial)
		if o.erred && run.Settings.AsPublished {
			o.status = record.Failed
		}
		own[[2]string{trial.Policy, trial.Condition}].tasks[folder.Position(trial.Key)][trial.Repeat] = o
	}
	return nil
}

func (t *Tally) seriesFor(folder *store.Folder, policy record.Policy, condition string) (*series, error) {
	setup := record.JSON([]any{policy.Name, policy.Settings, condition, folder.Run.Settings})
	if at := slices.IndexFunc(t.series, func(s *series) bool { return s.setup == setup }); at >= 0 {
		return t.series[at], nil
	}
	for _, other := range t.series {
		if other.policy == policy.Name && other.condition == condition && other.tasks[folder.Run.Shard.Index] == nil {
			return nil, fmt.Errorf("%s and %s are not shards of one run; the first has %s",
				other.source.Dir, folder.Dir, strings.Join(other.source.Run.Differences(folder.Run), "; "))
		}
	}
	s := &series{policy: policy.Name, condition: condition, setup: setup, source: folder, tasks: make([][]outcome, len(t.run.Tasks))}
	t.series = append(t.series, s)
	return s, nil
}

// tellApart adds its folder to the name of a policy that was run with several settings.
func (t *Tally) tellApart() {
	rows := map[[2]string]int{}
	for _, s := range t.series {
		rows[[2]string{s.policy, s.condition}]++
	}
	for _, s := range t.series {
		if rows[[2]string{s.policy, s.condition}] > 1 {
			s.policy += " (" + s.source.Dir + ")"
		}
	}
}
