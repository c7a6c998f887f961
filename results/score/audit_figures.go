package score

import (
	"cmp"
	"slices"
	"sort"

	"skillslate/results/stats"
)

// Figures are the audit's three, from 0 to 1 (Value from -1), with the counts behind them. One with nothing behind it is nil.
type Figures struct {
	Rollouts int `json:"rollouts"` // graded
	Trained  int `json:"trained"`

	// Share is the median part of a rollout's loss weight that is on skills' names, over the trained rollouts that have any.
	Share *float64 `json:"share"`
	Named int      `json:"named"`

	// Sign is the part of trained rollouts' oracle reads whose name got a negative advantage.
	Sign        *float64 `json:"sign"`
	Negative    int      `json:"negative"`
	OracleReads int      `json:"oracle_reads"`

	// Value is the mean over groups, trained or not, of success with an oracle read less success without.
	Value    *float64        `json:"value"`
	Interval *stats.Interval `json:"interval"`
	Groups   int             `json:"groups"`  // that have both
	With     int             `json:"with"`    // rollouts of those groups that read the oracle
	Without  int             `json:"without"` // and that did not
}

// A contrast compares the rollouts of one group that read the oracle with those that did not.
type contrast struct {
	meanLength, difference float64
	with, without          int
}

// contrasts takes the rollouts of one run.
func contrasts(rollouts []rollout) (found []contrast) {
	type side struct{ rollouts, passed, tokens int }
	groups := map[int]*struct{ with, without side }{}
	for _, r := range rollouts {
		if groups[r.group] == nil {
			groups[r.group] = &struct{ with, without side }{}
		}
		own := &groups[r.group].without
		if r.oracle {
			own = &groups[r.group].with
		}
		if own.rollouts, own.tokens = own.rollouts+1, own.tokens+r.length; r.passed {
			own.passed++
		}
	}
	for _, group := range groups {
		if with, without := group.with, group.without; with.rollouts > 0 && without.rollouts > 0 {
			found = append(found, contrast{
				meanLength: *ratio(with.tokens+without.tokens, with.rollouts+without.rollouts),
				difference: *ratio(with.passed, with.rollouts) - *ratio(without.passed, without.rollouts),
				with:       with.rollouts, without: without.rollouts,
			})
		}
	}
	return found
}

func (s sample) figures() Figures {
	f := Figures{Rollouts: len(s.rollouts), Groups: len(s.contrasts)}
	var shares []float64
	for _, r := range s.rollouts {
		if r.trained {
			f.Trained++
		}
		if r.named {
			shares = append(shares, r.share)
		}
		f.Negative, f.OracleReads = f.Negative+int(r.negative), f.OracleReads+int(r.reads)
	}
	f.Share, f.Named, f.Sign = median(shares), len(shares), ratio(f.Negative, f.OracleReads)

	var differences []stats.Cluster
	for _, c := range s.contrasts {
		differences = append(differences, stats.Cluster{Sum: c.difference, Trials: 1})
		f.With, f.Without = f.With+c.with, f.Without+c.without
	}
	if differences != nil {
		// So that the sums round alike, whatever the order of the trials.
		slices.SortFunc(differences, func(a, b stats.Cluster) int { return cmp.Compare(a.Sum, b.Sum) })
		paired := stats.Paired(differences)
		f.Value, f.Interval = &paired.Change, &paired.Interval
	}
	return f
}

func median(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return new((values[(len(values)-1)/2] + values[len(values)/2]) / 2)
}

// paperEnds are where the paper's bins end, in tokens. One more takes what is longer.
var paperEnds = []int{3000, 6000, 10_000, 16_000}

const (
	// filledShare of the rollouts fill a bin. A few strays do not.
	filledShare = 0.01
	quantiles   = 5
)

// binEnds returns the paper's bins if the rollouts fill each that has an end, or else quantiles. Every bin has a rollout.
func binEnds(samples []sample) (ends []int, papers bool) {
	var lengths []int
	for _, s := range samples {
		for _, r := range s.rollouts {
			lengths = append(lengths, r.length)
		}
	}
	if slices.Sort(lengths); lengths == nil {
		return nil, false
	}
	if fills(lengths, paperEnds) {
		longest := max(lengths[len(lengths)-1], slices.Max(paperEnds))
		return slices.Compact(append(slices.Clone(paperEnds), longest)), true
	}
	for i := 1; i <= quantiles; i++ {
		ends = append(ends, lengths[(i*len(lengths)-1)/quantiles])
	}
	return slices.Compact(ends), false
}

func fills(sorted, ends []int) bool {
	before := 0
	for _, end := range ends {
		upTo := sort.SearchInts(sorted, end+1)
		if float64(upTo-before) < filledShare*float64(len(sorted)) {
			return false
		}
		before = upTo
	}
	return true
}

// bins places a rollout by its length, and a group, whose rollouts must stay together to be compared, by their mean length.
func (s sample) bins(ends []int) (bins []LengthBin) {
	parts := make([]sample, len(ends))
	part := func(length float64) *sample {
		return &parts[sort.Search(len(ends)-1, func(i int) bool { return length <= float64(ends[i]) })]
	}
	for _, r := range s.rollouts {
		own := part(float64(r.length))
		own.rollouts = append(own.rollouts, r)
	}
	for _, c := range s.contrasts {
		own := part(c.meanLength)
		own.contrasts = append(own.contrasts, c)
	}
	from := 0
	for i, own := range parts {
		if own.rollouts != nil || own.contrasts != nil {
			bins = append(bins, LengthBin{from, ends[i], own.figures()})
		}
		from = ends[i] + 1
	}
	return bins
}
