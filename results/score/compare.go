package score

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"skillslate/results/record"
	"skillslate/results/stats"
)

// A Comparison holds a new run to a base.
type Comparison struct {
	Title     string   `json:"title"`
	Tolerance float64  `json:"tolerance"`
	Cases     bool     `json:"cases,omitempty"` // the runs are of a team's own cases
	Changes   Changes  `json:"changes"`
	Pairs     []Pair   `json:"rows"`
	Unpaired  []string `json:"unpaired,omitempty"` // rows of the base that the new run lacks
	Regressed bool     `json:"regressed"`
}

// A Pair is one row of each run. Its own figures are of overall success, from 0 to 1.
type Pair struct {
	BasePolicy string `json:"base_policy"`
	NewPolicy  string `json:"new_policy"`
	Condition  string `json:"condition"`
	Shift
	Detectable *float64 `json:"detectable_drop"` // nil if there are too few tasks to detect any
	Regressed  bool     `json:"regressed"`       // in success or in any of the tests below
	Flips      []Flip   `json:"flipped"`

	Gates  []Shift     `json:"gates,omitempty"`
	Bounds []Bound     `json:"bounds,omitempty"`
	Skills []SkillTest `json:"skills,omitempty"`
}

// A Shift is how a metric moved.
type Shift struct {
	Metric     string          `json:"metric"`
	Share      bool            `json:"-"`
	Base       float64         `json:"base"`
	New        float64         `json:"new"`
	Difference float64         `json:"difference"`
	Interval   *stats.Interval `json:"interval"` // nil for an amount on one task
	Beyond     bool            `json:"beyond_tolerance"`
	Worse      bool            `json:"worse"` // beyond the tolerance, and not by chance
}

// A Bound is a floor or a ceiling, and the figure of the whole new run.
type Bound struct {
	Metric  string  `json:"metric"`
	Share   bool    `json:"-"`
	Ceiling bool    `json:"ceiling"`
	Limit   float64 `json:"limit"`
	New     float64 `json:"new"`
	Broken  bool    `json:"broken"`
}

// A Flip is a task that the two runs passed a different number of times.
type Flip struct {
	Benchmark string `json:"benchmark"`
	Task      string `json:"task"`
	Base      int    `json:"base_passed"`
	New       int    `json:"new_passed"`
	Trials    int    `json:"trials"`
}

// A Gate says which rows are compared, and what they are held to.
type Gate struct {
	Tolerance            float64  // of success, overall and for each skill
	Conditions, Policies []string // of the base; all, if empty
	// Metrics are gated besides success. The worsening that is borne is in points of a share, or a fraction of the base's amount.
	Metrics          []Rule
	Floors, Ceilings []Rule
	Prices           Prices
}

// Compare pairs each row of the base with the new run's for that condition and, if either has several, that policy.
func Compare(base, next *Baseline, gate Gate) (Comparison, error) {
	shared, changes, err := align(base, next)
	if err != nil {
		return Comparison{}, err
	}
	if err := base.hasRowsOf(gate); err != nil {
		return Comparison{}, err
	}
	c := Comparison{Title: base.Title, Tolerance: gate.Tolerance, Cases: base.Run.Library.HasCases(), Changes: changes}
	byName := base.hasSeveralPolicies() || next.hasSeveralPolicies()
	for _, old := range base.Rows {
		if !among(gate.Conditions, old.Condition) || !among(gate.Policies, old.Policy) {
			continue
		}
		at := slices.IndexFunc(next.Rows, func(r BaselineRow) bool { return r.Condition == old.Condition && (!byName || r.Policy == old.Policy) })
		if at < 0 {
			c.Unpaired = append(c.Unpaired, old.Policy+" under "+old.Condition)
			continue
		}
		now := &next.Rows[at]
		before, after := side{&old, old.present(shared), &gate.Prices}, side{now, now.present(shared), &gate.Prices}
		whole := after.on(now.present(next.Run.Tasks))
		if err := gate.admit(before, after, whole); err != nil {
			return Comparison{}, err
		}
		pair := c.pair(before, after, gate)
		pair.bound(whole, gate)
		c.Pairs, c.Regressed = append(c.Pairs, pair), c.Regressed || pair.Regressed
	}
	if len(c.Pairs) == 0 {
		return Comparison{}, errors.New("nothing to compare: the runs share no condition or, where one has several policies, no policy")
	}
	return c, nil
}

// hasRowsOf refuses a name that selects no row, since a slip in one would leave its row untested.
func (b *Baseline) hasRowsOf(gate Gate) error {
	for _, condition := range gate.Conditions {
		if !slices.ContainsFunc(b.Rows, func(r BaselineRow) bool { return r.Condition == condition }) {
			return fmt.Errorf("the base has no condition %q", condition)
		}
	}
	for _, policy := range gate.Policies {
		if !slices.ContainsFunc(b.Rows, func(r BaselineRow) bool { return r.Policy == policy }) {
			return fmt.Errorf("nothing to compare: the base has no policy %q", policy)
		}
	}
	return nil
}

func among(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }

func (b *Baseline) hasSeveralPolicies() bool {
	return slices.ContainsFunc(b.Rows, func(r BaselineRow) bool { return r.Policy != b.Rows[0].Policy })
}

// present keeps the tasks whose shards were run.
func (r *BaselineRow) present(tasks []record.TaskInfo) []record.TaskInfo {
	return slices.DeleteFunc(slices.Clone(tasks), func(task record.TaskInfo) bool {
		_, has := r.Tasks[task.Name()]
		return !has
	})
}

// admit refuses rows that the gate cannot judge. Floors and ceilings hold the whole of the new one.
func (g Gate) admit(old, next, whole side) error {
	if err := cmp.Or(old.incomplete, next.incomplete); err != nil {
		return err
	}
	if len(old.tasks) == 0 || !slices.Equal(old.tasks, next.tasks) {
		return fmt.Errorf("the runs differ in their tasks, having other shards: the base ran %d of them, and the new run %d", len(old.tasks), len(next.tasks))
	}
	var err error
	for _, rule := range g.Metrics {
		_, paired := bothBearingOn(rule.Metric, old, next)
		err = cmp.Or(err, old.has(rule.Metric), paired.has(rule.Metric))
	}
	for _, rule := range slices.Concat(g.Floors, g.Ceilings) {
		err = cmp.Or(err, whole.has(rule.Metric))
	}
	return err
}

func (c *Comparison) pair(old, next side, gate Gate) Pair {
	pair := Pair{BasePolicy: old.Policy, NewPolicy: next.Policy, Condition: old.Condition, Flips: flips(old, next)}
	pair.Shift, pair.Detectable = c.shift(old, next, Rule{successMetric, gate.Tolerance})
	for _, rule := range gate.Metrics {
		shift, _ := c.shift(old, next, rule)
		pair.Gates = append(pair.Gates, shift)
	}
	if c.Cases && slices.Contains(choosing, old.Condition) {
		pair.Skills = testSkills(old, next, gate.Tolerance, c.Changes.Skills)
	}
	pair.Regressed = pair.Worse || slices.ContainsFunc(pair.Gates, func(s Shift) bool { return s.Worse }) ||
		slices.ContainsFunc(pair.Skills, func(t SkillTest) bool { return t.Regressed })
	return pair
}

func (c *Comparison) shift(old, next side, rule Rule) (s Shift, detectable *float64) {
	old, next = bothBearingOn(rule.Metric, old, next)
	s = Shift{Metric: rule.Name, Share: rule.Share, Base: old.mean(rule.Metric), New: next.mean(rule.Metric)}
	before, after, borne := old.clusters(rule.Metric), next.clusters(rule.Metric), rule.Value
	if rule.Share {
		// A benchmark's tasks stand for others like them. A team's cases are the very things that it cares about.
		differ := stats.Sampled
		if c.Cases && old.tasks[0].Repeats > 1 {
			differ = stats.Repeated
		}
		d := differ(before, after)
		if s.Difference, s.Interval = d.Change, &d.Interval; d.Detectable <= 1 {
			detectable = &d.Detectable
		}
	} else {
		s.Difference, s.Interval = stats.PairedMean(before, after)
		borne *= s.Base
	}
	s.Beyond = -rule.better*s.Difference > borne
	s.Worse = s.Beyond && s.Interval != nil && max(rule.better*s.Interval[0], rule.better*s.Interval[1]) < 0
	return s, detectable
}

func (p *Pair) bound(whole side, gate Gate) {
	for i, rule := range slices.Concat(gate.Floors, gate.Ceilings) {
		b := Bound{Metric: rule.Name, Share: rule.Share, Ceiling: i >= len(gate.Floors), Limit: rule.Value, New: whole.bearingOn(rule.Metric).mean(rule.Metric)}
		b.Broken = b.Ceiling && b.New > b.Limit || !b.Ceiling && b.New < b.Limit
		p.Bounds, p.Regressed = append(p.Bounds, b), p.Regressed || b.Broken
	}
}

func flips(old, next side) []Flip {
	found := []Flip{}
	for _, task := range old.tasks {
		if before, after := old.Tasks[task.Name()].Passed, next.Tasks[task.Name()].Passed; before != after {
			found = append(found, Flip{task.Benchmark, task.Task, before, after, task.Repeats})
		}
	}
	slices.SortStableFunc(found, func(a, b Flip) int { return (a.New - a.Base) - (b.New - b.Base) })
	return found
}
