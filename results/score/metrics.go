package score

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillslate/results/record"
	"skillslate/results/stats"
)

// A Metric is a figure that a gate can hold a run to. It is a share of trials, or else an amount for each.
type Metric struct {
	Name  string
	Share bool
	// better is 1 if more is better, and -1 if less is.
	better float64
	sum    func(Counts) int
}

var (
	successMetric = Metric{"success", true, 1, func(c Counts) int { return c.Passed }}
	choiceMetric  = Metric{"right_choice", true, 1, func(c Counts) int { return c.Right }}
	// needlessMetric is over the tasks whose slates have no oracle.
	needlessMetric = Metric{"needless_reads", true, -1, func(c Counts) int { return c.Needless }}
	tokensMetric   = Metric{"tokens", false, -1, func(c Counts) int { return c.PromptTokens + c.CompletionTokens }}
	// costMetric has no sum, since it needs a price.
	costMetric = Metric{"cost", false, -1, nil}

	metrics = []Metric{
		successMetric, choiceMetric,
		{"oracle_exposure", true, 1, func(c Counts) int { return c.Oracle }},
		{"misleading_exposure", true, -1, func(c Counts) int { return c.Misleading }},
		{"clean_single_oracle", true, 1, func(c Counts) int { return c.Clean }},
		needlessMetric,
		{"reads_per_trial", false, -1, func(c Counts) int { return c.Reads }},
		{"turns", false, -1, func(c Counts) int { return c.Turns }},
		{"skill_tokens", false, -1, func(c Counts) int { return c.SkillTokens }},
		tokensMetric, costMetric,
	}
)

// MetricNames lists the metrics.
func MetricNames() (names []string) {
	for _, m := range metrics {
		names = append(names, m.Name)
	}
	return names
}

// A Rule is a metric and a number: the worsening that is borne, or a floor or a ceiling.
type Rule struct {
	Metric
	Value float64
}

// ParseRule reads METRIC=NUMBER.
func ParseRule(text string) (Rule, error) {
	name, number, _ := strings.Cut(text, "=")
	at := slices.Index(MetricNames(), strings.ToLower(strings.TrimSpace(name)))
	if at < 0 {
		return Rule{}, fmt.Errorf("no metric %q: use %s", name, strings.Join(MetricNames(), ", "))
	}
	const most = 1e12
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	switch rule := (Rule{metrics[at], value}); {
	case err != nil || !(value >= 0 && value <= most): //nolint:staticcheck // in this form, NaN fails too
		return rule, fmt.Errorf("%q: use %s=NUMBER, from 0 up", text, rule.Name)
	case rule.Share && value > 1:
		return rule, fmt.Errorf("%s is a share from 0 to 1: 90%% is 0.9", rule.Name)
	default:
		return rule, nil
	}
}

// A side is one row of a comparison's two, on some of its tasks.
type side struct {
	*BaselineRow
	tasks  []record.TaskInfo
	prices *Prices
}

func (s side) on(tasks []record.TaskInfo) side { return side{s.BaselineRow, tasks, s.prices} }

// bearingOn keeps the tasks that a metric is over.
func (s side) bearingOn(m Metric) side {
	if m.Name != needlessMetric.Name {
		return s
	}
	return s.on(slices.DeleteFunc(slices.Clone(s.tasks), func(task record.TaskInfo) bool { return s.Tasks[task.Name()].NothingFits < task.Repeats }))
}

// bothBearingOn keeps the tasks that a metric is over in both rows.
func bothBearingOn(m Metric, old, next side) (side, side) {
	next = next.on(old.bearingOn(m).tasks).bearingOn(m)
	return old.on(next.tasks), next
}

// has returns an error if the row has no figure for a metric, which must not pass for a figure of zero.
func (s side) has(m Metric) error {
	switch {
	case len(s.bearingOn(m).tasks) == 0:
		return fmt.Errorf("%s has no %s under %s: every slate has an oracle, or the baseline does not count them; "+
			"narrow the comparison with --condition, or record the baseline again", s.Policy, m.Name, s.Condition)
	case m.Name == choiceMetric.Name && !slices.Contains(choosing, s.Condition):
		return fmt.Errorf("%s has no %s under %s; narrow the comparison with --condition", s.Policy, m.Name, s.Condition)
	case (m.Name == tokensMetric.Name || m.Name == costMetric.Name) && s.mean(tokensMetric) == 0:
		return fmt.Errorf("%s has no %s, since no server counted its tokens", s.Policy, m.Name)
	case m.Name == costMetric.Name && s.cost(Counts{}) == nil:
		return fmt.Errorf("%s has no %s without --price", s.Policy, m.Name)
	}
	return nil
}

func (s side) cost(c Counts) *float64 {
	return s.prices.Cost(Row{Policy: s.Policy, PromptTokens: new(float64(c.PromptTokens)), CompletionTokens: new(float64(c.CompletionTokens))})
}

func (s side) clusters(m Metric) []stats.Cluster {
	clusters := make([]stats.Cluster, len(s.tasks))
	for i, task := range s.tasks {
		if clusters[i].Trials = float64(task.Repeats); m.sum == nil {
			clusters[i].Sum = *s.cost(s.Tasks[task.Name()])
		} else {
			clusters[i].Sum = float64(m.sum(s.Tasks[task.Name()]))
		}
	}
	return clusters
}

func total(clusters []stats.Cluster) (all stats.Cluster) {
	for _, c := range clusters {
		all.Sum, all.Trials = all.Sum+c.Sum, all.Trials+c.Trials
	}
	return all
}

func (s side) mean(m Metric) float64 {
	all := total(s.clusters(m))
	return all.Sum / all.Trials
}
