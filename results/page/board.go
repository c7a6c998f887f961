package page

import (
	"cmp"
	"slices"

	"skillslate/results/page/plot"
	"skillslate/results/score"
)

func (e entry) unfinished() bool { return e.Incomplete || e.MissingShards != nil }

func (e entry) label() cell {
	c := cell{Text: e.Policy, Under: e.Condition, Colour: e.Colour}
	if e.unfinished() {
		c.Under, c.Class = e.Condition+", incomplete", "incomplete"
	}
	return c
}

var nameColumn = column[entry]{"Policy", "The policy, and the condition that it was under", entry.label}

func (e entry) rate() float64 { return *cmp.Or(e.Success.Success, new(-1.0)) }

// ranked has the best first.
func ranked(entries []entry) []entry {
	return slices.SortedStableFunc(slices.Values(entries), func(a, b entry) int { return cmp.Compare(b.rate(), a.rate()) })
}

func (e entry) overall() cell {
	c := estimate(e.Success.Success, e.Interval, "%.1f")
	if c.Value != nil {
		c.Class = "main"
	}
	if e.Interval != nil {
		c.Bar = newBar(e.rate(), *e.Interval, 0, 1, e.Colour)
	}
	return c
}

func (e entry) errors() cell {
	if e.Source == score.FromPaper {
		return percent(nil)
	}
	return integer(e.Errors)
}

func leaderboard(board score.Board, entries []entry) section {
	columns := []column[entry]{nameColumn, {"Success", "Graded trials that passed, %", entry.overall}}
	for _, name := range board.Benchmarks {
		if len(board.Benchmarks) > 1 {
			columns = append(columns, column[entry]{name, "Success on this benchmark, %", func(e entry) cell {
				return estimate(e.Benchmarks[name].Success, e.Benchmarks[name].Interval, "%.1f")
			}})
		}
	}
	columns = append(columns, []column[entry]{
		{"Clean", "Trials that read the oracle and no other skill, %", func(e entry) cell { return percent(e.CleanSingleOracle) }},
		{"Needless", "Trials that read a skill, of those whose slate had no oracle, %", func(e entry) cell { return percent(e.NeedlessReads) }},
		{"Pass@4", "Tasks passed in at least one of four trials, %", func(e entry) cell { return percent(e.PassAt4) }},
		{"Trials", "With errors", func(e entry) cell { return integer(e.Trials) }},
		{"Errors", "Trials that could not be run", entry.errors},
	}...)
	entries = ranked(entries)
	s := section{
		ID: "leaderboard", Title: "Leaderboard", Sheets: tabulate(entries, columns), Notes: board.Notes,
		Lead: "Success in per cent, with its 95% interval over tasks. A clean trial read the right skill, the oracle, and no other.",
	}
	var successes []plot.Estimate
	for _, e := range entries {
		if e.Success.Success != nil {
			successes = append(successes, plot.Estimate{Key: e.Key, Point: point(0, e.rate(), e.Interval)})
		}
	}
	s.draw("success", plot.Forest("Success", "trials passed, %, with a 95% interval", successes))
	s.draw("tokens", againstTokens(entries))
	s.draw("cost", against("Success against cost", "dollars for 1,000 trials", entries, entry.costOfThousand))
	return s
}

// againstTokens counts every token if each row's server did, and otherwise those of the skills, which every row has.
func againstTokens(entries []entry) string {
	if slices.ContainsFunc(entries, func(e entry) bool { return e.SkillTokens != nil && e.PromptTokens == nil }) {
		return against("Success against skill tokens", "tokens of skills loaded in a trial, estimated", entries, func(e entry) *float64 { return e.SkillTokens })
	}
	return against("Success against tokens", "tokens in and out in a trial", entries, func(e entry) *float64 {
		if e.PromptTokens == nil {
			return nil
		}
		return new(*e.PromptTokens + *e.CompletionTokens)
	})
}

func against(title, label string, entries []entry, spent func(entry) *float64) string {
	chart := plot.Chart{Title: title, X: plot.Axis{Label: label}, Y: plot.Axis{Label: "success, %"}}
	for _, e := range entries {
		if x := spent(e); x != nil && e.Success.Success != nil {
			chart.Series = append(chart.Series, plot.Series{Key: e.Key, Points: []plot.Point{point(*x, e.rate(), e.Interval)}})
		}
	}
	return chart.SVG()
}

func spending(entries []entry) section {
	mean := func(text, help, format string, value func(entry) *float64) column[entry] {
		return column[entry]{text, help, func(e entry) cell { return number(value(e), 1, format) }}
	}
	s := section{ID: "cost", Title: "Cost", Lead: "Means for a graded trial. Tokens in and out are the model's own counts, and those of skills are estimates."}
	s.Sheets = tabulate(ranked(entries), []column[entry]{
		nameColumn,
		mean("Turns", "Replies of the model", "%.1f", func(e entry) *float64 { return e.Turns }),
		mean("Tokens in", "Summed over turns", "%.0f", func(e entry) *float64 { return e.PromptTokens }),
		mean("Per turn", "Tokens in the prompt of a turn", "%.0f", func(e entry) *float64 { return e.PromptPerTurn }),
		mean("Tokens out", "Summed over turns", "%.0f", func(e entry) *float64 { return e.CompletionTokens }),
		mean("Skills loaded", "Tokens of the skills that were read or preloaded", "%.0f", func(e entry) *float64 { return e.SkillTokens }),
		mean("Whole slate", "Tokens that preloading every skill would take", "%.0f", func(e entry) *float64 { return e.PreloadTokens }),
		mean("$ for 1,000 trials", "At the price given", "%.2f", entry.costOfThousand),
		mean("$ for 1,000 passes", "The cost of all trials, over those that passed", "%.2f", entry.costOfThousandPasses),
	})
	if slices.ContainsFunc(entries, func(e entry) bool { return e.Cost != nil }) {
		s.Notes = []string{"Dollars are tokens at the prices given. They leave out routers, judges, errors and any discount for cached tokens."}
	}
	return s
}

func (e entry) costOfThousand() *float64 {
	if e.Cost == nil {
		return nil
	}
	return new(1000 * *e.Cost)
}

func (e entry) costOfThousandPasses() *float64 {
	if e.Cost == nil || e.rate() <= 0 {
		return nil
	}
	return new(*e.costOfThousand() / e.rate())
}
