package table

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"skillslate/results/score"
	"skillslate/results/stats"
)

// WriteComparison prints the regression gate's findings.
func WriteComparison(w io.Writer, c score.Comparison, format Format, wide bool) error {
	summary, unclear := summaryGrid(c)
	grids := []Grid{summary}
	for _, pair := range c.Pairs {
		grids = append(grids, gateGrid(pair), skillGrid(pair, wide), flipGrid(pair).shortened(wide))
	}
	grids = slices.DeleteFunc(grids, func(g Grid) bool { return len(g.Rows) == 0 })
	notes := append(changeLines(c.Changes, wide), comparisonNotes(c, unclear)...)
	return Document{Title: c.Title, Grids: grids, Notes: notes, Flat: flatComparison(c), Value: c}.Write(w, format)
}

func rowName(pair score.Pair) string { return pair.NewPolicy + " under " + pair.Condition }

func verdict(failed, unclear bool, failure string) string {
	switch {
	case failed:
		return failure
	case unclear:
		return "unclear"
	}
	return "ok"
}

func shiftCells(s score.Shift) []string {
	return []string{figure(s.Base, s.Share), figure(s.New, s.Share), signed(s.Difference, s.Share), span(s)}
}

func summaryGrid(c score.Comparison) (g Grid, anyUnclear bool) {
	g = Grid{
		Caption: "Overall success, %, and its change with a 95% interval paired over tasks",
		Head:    []string{"policy", "condition", "verdict", "base", "new", "change", "interval", "detectable\ndrop"},
		Labels:  3, Widths: []int{policyWidth},
	}
	if c.Cases {
		g.Caption = "Overall success, %, and its change on these cases with a 95% interval"
	}
	for _, pair := range c.Pairs {
		name := pair.BasePolicy
		if pair.NewPolicy != name {
			name += "\nto " + pair.NewPolicy
		}
		unclear := !pair.Worse && (pair.Detectable == nil || pair.Beyond)
		anyUnclear = anyUnclear || unclear
		g.Rows = append(g.Rows, slices.Concat(
			[]string{name, pair.Condition, verdict(pair.Worse, unclear, "DROP")}, shiftCells(pair.Shift), []string{percent(pair.Detectable)}))
	}
	return g, anyUnclear
}

func flatComparison(c score.Comparison) *Grid {
	g := &Grid{
		Head:   []string{"base_policy", "new_policy", "condition", "regressed", "base", "new", "difference", "low", "high", "detectable_drop", "flipped"},
		Labels: 3,
	}
	for _, pair := range c.Pairs {
		g.Rows = append(g.Rows, slices.Concat(
			[]string{pair.BasePolicy, pair.NewPolicy, pair.Condition, strconv.FormatBool(pair.Regressed), exact(&pair.Base), exact(&pair.New), exact(&pair.Difference)},
			exactBounds(pair.Interval), []string{exact(pair.Detectable), strconv.Itoa(len(pair.Flips))}))
	}
	return g
}

func gateGrid(pair score.Pair) Grid {
	g := Grid{
		Caption: "Other gates for " + rowName(pair) + "; shares are in %, and amounts for each trial",
		Head:    []string{"metric", "verdict", "base", "new", "change", "interval", "limit"}, Labels: 2,
	}
	for _, s := range pair.Gates {
		g.Rows = append(g.Rows, slices.Concat([]string{s.Metric, verdict(s.Worse, s.Beyond, "WORSE")}, shiftCells(s), []string{absent}))
	}
	for _, b := range pair.Bounds {
		failure, limit := "TOO LOW", "min "
		if b.Ceiling {
			failure, limit = "TOO HIGH", "max "
		}
		g.Rows = append(g.Rows, []string{
			b.Metric, verdict(b.Broken, false, failure), absent, figure(b.New, b.Share), absent, absent, limit + figure(b.Limit, b.Share),
		})
	}
	return g
}

// skillGrid has the skills that did worse or, in a wide view, all.
func skillGrid(pair score.Pair, wide bool) Grid {
	g := Grid{
		Caption: fmt.Sprintf("Each skill's cases for %s, with p corrected for %d tests", rowName(pair), len(pair.Skills)),
		Head:    []string{"skill", "metric", "verdict", "cases", "base", "new", "of", "p"}, Labels: 3, Widths: []int{skillWidth},
	}
	for _, t := range pair.Skills {
		if wide || t.New < t.Base {
			g.Rows = append(g.Rows, []string{
				t.Skill, t.Metric, verdict(t.Regressed, t.New < t.Base, "DROP"),
				strconv.Itoa(t.Cases), strconv.Itoa(t.Base), strconv.Itoa(t.New), strconv.Itoa(t.Trials), fmt.Sprintf("%.2g", t.Chance),
			})
		}
	}
	return g.shortened(wide)
}

func flipGrid(pair score.Pair) Grid {
	worse := 0
	g := Grid{Head: []string{"task", "base passed", "new passed", "of"}, Labels: 1}
	for _, flip := range pair.Flips {
		if flip.New < flip.Base {
			worse++
		}
		g.Rows = append(g.Rows, []string{flip.Benchmark + "/" + flip.Task, strconv.Itoa(flip.Base), strconv.Itoa(flip.New), strconv.Itoa(flip.Trials)})
	}
	g.Caption = fmt.Sprintf("Tasks that flipped for %s: %d worse, %d better", rowName(pair), worse, len(pair.Flips)-worse)
	return g
}

func comparisonNotes(c score.Comparison, unclear bool) []string {
	notes := []string{fmt.Sprintf("A detectable drop is one that runs like these would catch at least %.0f%% of the time; a dash means that they have too few tasks.", 100*stats.Power)}
	if unclear {
		notes = append(notes, "Unclear: these runs are too small or too noisy to tell that drop from chance. Run more tasks.")
	}
	if slices.ContainsFunc(c.Pairs, func(p score.Pair) bool { return p.Worse }) {
		notes = append(notes, fmt.Sprintf("FAILED: a drop of more than %.4g points has an interval that excludes zero.", 100*c.Tolerance))
	} else if !c.Regressed {
		notes = append(notes, fmt.Sprintf("No drop of more than %.4g points has an interval that excludes zero.", 100*c.Tolerance))
	}
	for _, pair := range c.Pairs {
		for _, f := range findings(pair)[1:] { // the first is overall success
			if f.failed {
				notes = append(notes, fmt.Sprintf("FAILED for %s: %s", rowName(pair), f.text))
			}
		}
	}
	return notes
}
