package page

import (
	"cmp"
	"fmt"
	"slices"

	"skillslate/results/page/plot"
	"skillslate/results/score"
)

// A contrast is an entry, paired with a base.
type contrast struct {
	entry
	gap score.Gap
}

func differences(tally *score.Tally, entries []entry) section {
	s := section{
		ID: "differences", Title: "Differences", Picker: "Base",
		Lead: "Each row's success less the base's, in points, paired over the tasks that both have finished. " +
			"The 95% intervals are not corrected for the number of comparisons.",
	}
	for i, base := range entries {
		var contrasts []contrast
		for j, other := range entries {
			if gap := tally.Gap(i, j); j != i && gap.Tasks > 0 {
				contrasts = append(contrasts, contrast{other, gap})
			}
		}
		if contrasts != nil {
			s.Sheets = append(s.Sheets, contrastSheet(base, contrasts, fmt.Sprint("differences-", i+1)))
		}
	}
	return s
}

func contrastSheet(base entry, contrasts []contrast, plotName string) sheet {
	slices.SortStableFunc(contrasts, func(a, b contrast) int { return cmp.Compare(b.gap.Change, a.gap.Change) })
	var changes []plot.Estimate
	for _, c := range contrasts {
		changes = append(changes, plot.Estimate{Key: c.Key, Point: point(0, c.gap.Change, &c.gap.Interval)})
	}
	s := tabulate(contrasts, contrastColumns)[0]
	s.Caption, s.Plot = base.Name, newPlot(plotName, plot.Forest("Difference from "+base.Name, "points of success, with a paired 95% interval", changes))
	return s
}

var contrastColumns = []column[contrast]{
	{nameColumn.text, nameColumn.help, contrast.label},
	{"Difference", "Success less the base's, in points", func(c contrast) cell { return estimate(&c.gap.Change, &c.gap.Interval, "%+.1f") }},
	{"Verdict", "Whether the interval excludes zero", contrast.verdict},
	{"Tasks better", "Passed more often than by the base", func(c contrast) cell { return integer(c.gap.Better) }},
	{"Tasks worse", "Passed less often than by the base", func(c contrast) cell { return integer(c.gap.Worse) }},
	{"Tasks", "That both have finished", func(c contrast) cell { return integer(c.gap.Tasks) }},
}

func (c contrast) verdict() cell {
	switch {
	case c.gap.Interval[0] > 0:
		return cell{Text: "better", Class: "passed"}
	case c.gap.Interval[1] < 0:
		return cell{Text: "worse", Class: "failed"}
	}
	return cell{Text: "unclear"}
}
