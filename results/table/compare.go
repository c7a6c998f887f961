package table

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"skillslate/results/score"
	"skillslate/results/stats"
)

// flipsShown is how many flipped tasks a row lists, unless the view is wide.
const flipsShown = 10

// WriteComparison prints the regression gate's findings.
func WriteComparison(w io.Writer, c score.Comparison, format Format, wide bool) error {
	summary := Grid{
		Caption: "Overall success, %, and its change with a 95% interval paired over tasks",
		Head:    []string{"policy", "condition", "verdict", "base", "new", "change", "interval", "detectable\ndrop"},
		Labels:  3, Widths: []int{policyWidth},
	}
	flat := &Grid{
		Head:   []string{"base_policy", "new_policy", "condition", "regressed", "base", "new", "difference", "low", "high", "detectable_drop", "flipped"},
		Labels: 3,
	}
	var flips []Grid
	unclear := false
	for _, pair := range c.Pairs {
		name := pair.BasePolicy
		if pair.NewPolicy != name {
			name += "\nto " + pair.NewPolicy
		}
		verdict := "ok"
		if pair.Regressed {
			verdict = "DROP"
		} else if pair.Detectable == nil || -pair.Difference > c.Tolerance {
			verdict, unclear = "unclear", true
		}
		summary.Rows = append(summary.Rows, []string{
			name, pair.Condition, verdict, percent(&pair.Base), percent(&pair.New), fmt.Sprintf("%+.1f", 100*pair.Difference),
			fmt.Sprintf("%+.1f\nto %+.1f", 100*pair.Interval[0], 100*pair.Interval[1]), percent(pair.Detectable),
		})
		flat.Rows = append(flat.Rows, slices.Concat(
			[]string{pair.BasePolicy, pair.NewPolicy, pair.Condition, strconv.FormatBool(pair.Regressed), exact(&pair.Base), exact(&pair.New), exact(&pair.Difference)},
			exactBounds(&pair.Interval), []string{exact(pair.Detectable), strconv.Itoa(len(pair.Flips))}))
		if len(pair.Flips) > 0 {
			flips = append(flips, flipGrid(pair, wide))
		}
	}
	return Document{Title: c.Title, Grids: append([]Grid{summary}, flips...), Notes: comparisonNotes(c, unclear), Flat: flat, Value: c}.Write(w, format)
}

func flipGrid(pair score.Pair, wide bool) Grid {
	worse := 0
	g := Grid{Head: []string{"task", "base passed", "new passed", "of"}, Labels: 1}
	for i, flip := range pair.Flips {
		if flip.New < flip.Base {
			worse++
		}
		if wide || i < flipsShown {
			g.Rows = append(g.Rows, []string{flip.Benchmark + "/" + flip.Task, strconv.Itoa(flip.Base), strconv.Itoa(flip.New), strconv.Itoa(flip.Trials)})
		}
	}
	g.Caption = fmt.Sprintf("Tasks that flipped for %s under %s: %d worse, %d better", pair.NewPolicy, pair.Condition, worse, len(pair.Flips)-worse)
	if len(g.Rows) < len(pair.Flips) {
		g.Caption += fmt.Sprintf("; the worst %d (--wide lists all)", flipsShown)
	}
	return g
}

func comparisonNotes(c score.Comparison, unclear bool) []string {
	notes := []string{fmt.Sprintf("A detectable drop is one that runs like these would catch at least %.0f%% of the time; a dash means that they have too few tasks.", 100*stats.Power)}
	if unclear {
		notes = append(notes, "Unclear: these runs are too small or too noisy to tell that drop from chance. Run more tasks.")
	}
	if c.Regressed {
		return append(notes, fmt.Sprintf("FAILED: a drop of more than %.4g points has an interval that excludes zero.", 100*c.Tolerance))
	}
	return append(notes, fmt.Sprintf("No drop of more than %.4g points has an interval that excludes zero.", 100*c.Tolerance))
}
