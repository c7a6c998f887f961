package score

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"skillslate/results/record"
	"skillslate/results/stats"
	"skillslate/results/store"
)

// A Comparison holds a new run to a base.
type Comparison struct {
	Title     string   `json:"title"`
	Tolerance float64  `json:"tolerance"`
	Pairs     []Pair   `json:"rows"`
	Unpaired  []string `json:"unpaired,omitempty"` // rows of the base that the new run lacks
	Regressed bool     `json:"regressed"`
}

// A Pair is one row of each run. Its figures are the leaderboard's overall success, from 0 to 1.
type Pair struct {
	BasePolicy string         `json:"base_policy"`
	NewPolicy  string         `json:"new_policy"`
	Condition  string         `json:"condition"`
	Base       float64        `json:"base"`
	New        float64        `json:"new"`
	Difference float64        `json:"difference"`
	Interval   stats.Interval `json:"interval"`
	Detectable *float64       `json:"detectable_drop"` // nil if there are too few tasks to detect any
	Regressed  bool           `json:"regressed"`
	Flips      []Flip         `json:"flipped"`
}

// A Flip is a task that the two runs passed a different number of times.
type Flip struct {
	Benchmark string `json:"benchmark"`
	Task      string `json:"task"`
	Base      int    `json:"base_passed"`
	New       int    `json:"new_passed"`
	Trials    int    `json:"trials"`
}

// A Gate says which rows are compared, and what drop is borne.
type Gate struct {
	Tolerance            float64
	Conditions, Policies []string // of the base; all, if empty
}

// Compare pairs each row of the base with the new run's for that condition and, if either has several, that policy.
func Compare(baseFolders, newFolders []*store.Folder, gate Gate) (Comparison, error) {
	base, baseErr := Load(baseFolders)
	next, newErr := Load(newFolders)
	if err := cmp.Or(baseErr, newErr, sameTasks(baseFolders[0], newFolders[0])); err != nil {
		return Comparison{}, err
	}
	if !slices.Equal(base.present, next.present) {
		return Comparison{}, fmt.Errorf("the runs differ in their tasks: the base has shards %v, the new run %v", base.shards, next.shards)
	}
	for _, condition := range gate.Conditions {
		if !slices.ContainsFunc(base.series, func(s *series) bool { return s.condition == condition }) {
			return Comparison{}, fmt.Errorf("the base has no condition %q", condition)
		}
	}
	comparison := Comparison{Title: base.title(), Tolerance: gate.Tolerance}
	byName := base.hasSeveralPolicies() || next.hasSeveralPolicies()
	for _, old := range base.series {
		if !among(gate.Conditions, old.condition) || !among(gate.Policies, old.policy) {
			continue
		}
		at := slices.IndexFunc(next.series, func(s *series) bool { return s.condition == old.condition && (!byName || s.policy == old.policy) })
		if at < 0 {
			comparison.Unpaired = append(comparison.Unpaired, old.policy+" under "+old.condition)
			continue
		}
		if err := cmp.Or(base.requireWhole(old), next.requireWhole(next.series[at])); err != nil {
			return Comparison{}, err
		}
		pair := base.pair(old, next.series[at], gate.Tolerance)
		comparison.Pairs, comparison.Regressed = append(comparison.Pairs, pair), comparison.Regressed || pair.Regressed
	}
	if len(comparison.Pairs) == 0 {
		return Comparison{}, errors.New("nothing to compare: the runs share no condition or, where one has several policies, no policy")
	}
	return comparison, nil
}

func among(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }

func (t *Tally) hasSeveralPolicies() bool {
	return slices.ContainsFunc(t.series, func(s *series) bool { return s.policy != t.series[0].policy })
}

func (t *Tally) requireWhole(s *series) error {
	if row := t.row(s, nil); row.Incomplete {
		return fmt.Errorf("%s is incomplete: %s under %s has %d errors and %d trials not run; resume it with the same eval command",
			s.source.Dir, s.policy, s.condition, row.Errors, row.Missing)
	}
	return nil
}

func (t *Tally) pair(old, next *series, tolerance float64) Pair {
	pair := Pair{
		BasePolicy: old.policy, NewPolicy: next.policy, Condition: old.condition, Flips: []Flip{},
		Base: *t.success(old, "").Success, New: *t.success(next, "").Success,
	}
	var changes []stats.Cluster
	for position, task := range t.run.Tasks {
		if old.tasks[position] == nil {
			continue
		}
		flip := Flip{task.Benchmark, task.Task, count(old.tasks[position], record.Passed), count(next.tasks[position], record.Passed), task.Repeats}
		if changes = append(changes, stats.Cluster{Sum: float64(flip.New - flip.Base), Trials: float64(flip.Trials)}); flip.New != flip.Base {
			pair.Flips = append(pair.Flips, flip)
		}
	}
	slices.SortStableFunc(pair.Flips, func(a, b Flip) int { return (a.New - a.Base) - (b.New - b.Base) })
	difference := stats.Paired(changes)
	pair.Difference, pair.Interval = difference.Change, difference.Interval
	if difference.Detectable <= 1 {
		pair.Detectable = &difference.Detectable
	}
	pair.Regressed = -pair.Difference > tolerance && pair.Interval[1] < 0
	return pair
}
