package page

import (
	"slices"

	"skillslate/results/page/plot"
	"skillslate/results/record"
	"skillslate/results/score"
)

// firstReads are the kinds of a trial's first read, in the viewer's colours.
var firstReads = []struct {
	category record.Category
	plot.Key
}{
	{record.Oracle, plot.Key{Name: "oracle", Colour: "#1fa187"}},
	{record.Misleading, plot.Key{Name: "misleading", Colour: "#d9574a"}},
	{record.Relevant, plot.Key{Name: "relevant", Colour: "#e0a82b"}},
	{record.Irrelevant, plot.Key{Name: "irrelevant", Colour: "#8d6bd8"}},
	{"", plot.Key{Name: "no skill", Colour: "#a3abb5"}},
}

func selection(entries []entry) section {
	entries = ranked(entries)
	const touched = "Trials that read such a skill, %"
	columns := []column[entry]{
		nameColumn,
		{"Read oracle", touched, func(e entry) cell { return percent(e.OracleExposure) }},
		{"Misleading", touched, func(e entry) cell { return percent(e.MisleadingExposure) }},
		{"Relevant", touched, func(e entry) cell { return percent(share(e.choices.Touched[record.Relevant], e.counted())) }},
		{"Irrelevant", touched, func(e entry) cell { return percent(share(e.choices.Touched[record.Irrelevant], e.counted())) }},
		{"Read none", "Trials that read no skill, %", func(e entry) cell { return percent(share(e.choices.First[""], e.counted())) }},
		{"Skills read", "Different skills, in a trial", func(e entry) cell { return number(e.ReadsPerTrial, 1, "%.2f") }},
		{"Router right", "Trials in which the router chose the oracle, %", func(e entry) cell { return percent(e.RouterTop1) }},
	}
	s := section{
		ID: "selection", Title: "Selection", Sheets: tabulate(entries, columns),
		Lead: "The per cent of trials that read a skill of each category, and reads by position in the slate. " +
			"A task keeps one order unless the run reshuffled, so a position's figure may rest on few tasks.",
	}
	s.draw("category", byCategory(entries))
	s.draw("position", byPosition("Reads by position", "skills there that were read, %", entries,
		func(p score.Place) (int, int) { return p.Read, p.Shown }))
	s.draw("oracle-position", byPosition("Finding the oracle, by its position", "oracles there that were read, %", entries,
		func(p score.Place) (int, int) { return p.OraclesRead, p.Oracles }))
	return s
}

func (e entry) counted() int { return e.choices.Trials }

func byCategory(entries []entry) string {
	var parts []plot.Key
	for _, kind := range firstReads {
		parts = append(parts, kind.Key)
	}
	var stacks []plot.Stack
	for _, e := range entries {
		if e.counted() == 0 {
			continue
		}
		stack := plot.Stack{Name: e.Name}
		for _, kind := range firstReads {
			stack.Shares = append(stack.Shares, 100**share(e.choices.First[kind.category], e.counted()))
		}
		stacks = append(stacks, stack)
	}
	return plot.Stacks("The first skill read, by category", "trials, %", parts, stacks)
}

// mostPositions is how many points a line has. A longer slate's positions are pooled with their neighbours.
const mostPositions = 20

func byPosition(title, label string, entries []entry, counts func(score.Place) (read, shown int)) string {
	chart := plot.Chart{Title: title, X: plot.Axis{Label: "position in the slate", Whole: true}, Y: plot.Axis{Label: label}}
	for _, e := range entries {
		places := e.choices.Places
		if len(places) < 2 {
			continue
		}
		series, before := plot.Series{Key: e.Key}, 0
		for pool := range slices.Chunk(places, (len(places)-1)/mostPositions+1) {
			read, shown := 0, 0
			for _, place := range pool {
				r, s := counts(place)
				read, shown = read+r, shown+s
			}
			if shown > 0 {
				series.Points = append(series.Points, point(float64(before)+float64(len(pool)+1)/2, *share(read, shown), nil))
			}
			before += len(pool)
		}
		chart.Series = append(chart.Series, series)
	}
	return chart.SVG()
}
