package page

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"skillslate/results/page/plot"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
)

// A curve is one figure of a step, which some steps lack.
type curve struct {
	name, title, label string
	value              func(record.Step) (float64, bool)
}

// behaviourCurves are those of a step's rollouts, or of its validation.
func behaviourCurves(prefix, suffix string, of func(*record.Reinforced) *record.Behaviour) []curve {
	graded := func(value func(*record.Behaviour) float64) func(record.Step) (float64, bool) {
		return func(s record.Step) (float64, bool) {
			b := of(reinforced(s))
			if b == nil || b.Trials == b.Errors {
				return 0, false
			}
			return value(b), true
		}
	}
	// A curriculum's skills are in the prompt, so there is no choice to plot.
	reading := func(share func(*record.Behaviour) float64) func(record.Step) (float64, bool) {
		return func(s record.Step) (float64, bool) {
			value, has := graded(share)(s)
			return 100 * value, has && s.Curriculum == nil
		}
	}
	return []curve{
		{prefix + "reward", "Reward" + suffix, "mean reward", graded(func(b *record.Behaviour) float64 { return b.Reward })},
		{prefix + "clean", "Reading the oracle alone" + suffix, "trials, %", reading(func(b *record.Behaviour) float64 { return b.CleanSingleOracle })},
		{prefix + "misleading", "Reading a misleading skill" + suffix, "trials, %", reading(func(b *record.Behaviour) float64 { return b.MisleadingExposure })},
	}
}

func reinforced(s record.Step) *record.Reinforced {
	if s.Reinforced == nil {
		return &record.Reinforced{}
	}
	return s.Reinforced
}

var allCurves = slices.Concat(
	behaviourCurves("", "", func(r *record.Reinforced) *record.Behaviour { return &r.Behaviour }),
	behaviourCurves("validation-", " in validation", func(r *record.Reinforced) *record.Behaviour { return r.Validation }),
	[]curve{
		{"prompt", "Prompt tokens per turn", "mean tokens", func(s record.Step) (float64, bool) {
			return cmp.Or(s.Curriculum, &record.Curriculum{}).Prompted, s.Curriculum != nil
		}},
		{"kl", "Drift from the first model", "KL for each token", func(s record.Step) (float64, bool) {
			return reinforced(s).KL, s.Reinforced != nil && s.Tokens > 0
		}},
		{"loss", "Loss", "loss", func(s record.Step) (float64, bool) { return s.Loss, s.Tokens > 0 }},
	})

// mostSteps is how many points a curve has. A longer run's steps are averaged with their neighbours.
const mostSteps = 150

func (c curve) points(steps []record.Step) (points []plot.Point) {
	var all []plot.Point
	for _, step := range steps {
		if value, has := c.value(step); has {
			all = append(all, plot.Point{X: float64(step.Step), Y: value})
		}
	}
	for pool := range slices.Chunk(all, (len(all)-1)/mostSteps+1) {
		var mean plot.Point
		for _, p := range pool {
			mean.X, mean.Y = mean.X+p.X/float64(len(pool)), mean.Y+p.Y/float64(len(pool))
		}
		points = append(points, mean)
	}
	return points
}

func curves(runs []*store.Folder) (section, error) {
	charts := make([]plot.Chart, len(allCurves))
	for i, c := range allCurves {
		charts[i] = plot.Chart{Title: c.title, X: plot.Axis{Label: "step", Whole: true}, Y: plot.Axis{Label: c.label}}
	}
	for n, run := range runs {
		steps, err := run.AllSteps()
		if err != nil {
			return section{}, err
		}
		key := plot.Key{Name: run.Run.Training.Method, Colour: plot.Colour(n)}
		if folder := filepath.Base(run.Dir); folder != key.Name {
			key.Name += " (" + folder + ")"
		}
		for i, c := range allCurves {
			charts[i].Series = append(charts[i].Series, plot.Series{Key: key, Points: c.points(steps)})
		}
	}
	s := section{
		ID: "training", Title: "Training",
		Lead: fmt.Sprintf("Each step's figures. In a run of more than %d steps, a point is the mean of some neighbours.", mostSteps),
	}
	for i, c := range allCurves {
		s.draw("training-"+c.name, charts[i].SVG())
	}
	return s, nil
}

// An auditRow is one method's figures, for one stretch of lengths or for all.
type auditRow struct {
	method, lengths, colour string
	score.Figures
}

var auditColumns = []column[auditRow]{
	{"Method", "And the length of the trajectory", func(r auditRow) cell { return cell{Text: r.method, Under: r.lengths, Colour: r.colour} }},
	{"Rollouts", "Graded", func(r auditRow) cell { return integer(r.Rollouts) }},
	{"Share, %", "Median loss weight on skills' names", func(r auditRow) cell { return number(r.Share, 100, "%.3f") }},
	{"Of rollouts", "Trained, that name a skill", func(r auditRow) cell { return integer(r.Named) }},
	{"Sign, %", "Oracle reads with a negative advantage", func(r auditRow) cell { return percent(r.Sign) }},
	{"Of reads", "Of the oracle, in trained rollouts", func(r auditRow) cell { return integer(r.OracleReads) }},
	{"Value, points", "Success with an oracle read less success without", func(r auditRow) cell { return estimate(r.Value, r.Interval, "%+.1f") }},
	{"Of groups", "That have both", func(r auditRow) cell { return integer(r.Groups) }},
}

func audit(runs []*store.Folder) (section, error) {
	report, err := score.Audit(slices.DeleteFunc(slices.Clone(runs), func(f *store.Folder) bool { return f.Run.IsSFT() || f.Run.HasCurriculum() }))
	if err != nil {
		return section{}, err
	}
	var rows []auditRow
	for i, m := range report.Methods {
		rows = append(rows, auditRow{m.Method, "all lengths", plot.Colour(i), m.Overall})
		for _, bin := range m.Bins {
			rows = append(rows, auditRow{m.Method, fmt.Sprintf("%d to %d tokens", bin.From, bin.To), plot.Colour(i), bin.Figures})
		}
	}
	s := section{
		ID: "audit", Title: "Audit", Sheets: tabulate(rows, auditColumns), Notes: report.Notes,
		Lead: "The credit that the choice of a skill got in training. Share is the median part of a rollout's loss weight that is on skills' names. " +
			"Sign is how often reading the oracle was discouraged. Value is what reading it was worth within a group, with a 95% interval.",
	}
	s.draw("audit-share", byLength("Loss weight on skills' names", "median share, %", report, func(f score.Figures) *float64 { return f.Share }))
	s.draw("audit-sign", byLength("Oracle reads that were discouraged", "reads, %", report, func(f score.Figures) *float64 { return f.Sign }))
	return s, nil
}

func byLength(title, label string, report score.AuditReport, figure func(score.Figures) *float64) string {
	var ends []int
	for _, m := range report.Methods {
		for _, bin := range m.Bins {
			ends = append(ends, bin.To)
		}
	}
	ends = slices.Compact(slices.Sorted(slices.Values(ends)))
	chart := plot.Chart{Title: title, X: plot.Axis{Label: "tokens in the trajectory"}, Y: plot.Axis{Label: label}}
	for _, end := range ends {
		chart.X.Names = append(chart.X.Names, fmt.Sprint("≤ ", end))
	}
	for i, m := range report.Methods {
		series := plot.Series{Key: plot.Key{Name: m.Method, Colour: plot.Colour(i)}}
		for _, bin := range m.Bins {
			if value := figure(bin.Figures); value != nil {
				series.Points = append(series.Points, point(float64(slices.Index(ends, bin.To)), *value, nil))
			}
		}
		chart.Series = append(chart.Series, series)
	}
	return chart.SVG()
}
