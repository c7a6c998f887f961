package table

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"skillslate/results/score"
	"skillslate/results/stats"
)

const absent = "-"

// A metric is one of a row's figures.
type metric struct {
	head, key string // in tables, and in CSV
	value     func(score.Row) *float64
	show      func(*float64) string
}

func fixed(scale float64, decimals int) func(*float64) string {
	return func(value *float64) string {
		if value == nil {
			return absent
		}
		return strconv.FormatFloat(*value*scale, 'f', decimals, 64)
	}
}

var (
	percent = fixed(100, 1)
	whole   = fixed(1, 0)

	selection = []metric{
		{"oracle", "oracle_exposure", func(r score.Row) *float64 { return r.OracleExposure }, percent},
		{"mislead", "misleading_exposure", func(r score.Row) *float64 { return r.MisleadingExposure }, percent},
		{"clean", "clean_single_oracle", func(r score.Row) *float64 { return r.CleanSingleOracle }, percent},
		{"reads", "reads_per_trial", func(r score.Row) *float64 { return r.ReadsPerTrial }, fixed(1, 2)},
		{"trials", "trials", func(r score.Row) *float64 { return new(float64(r.Trials)) }, whole},
		{"errors", "errors", func(r score.Row) *float64 { return new(float64(r.Errors)) }, whole},
	}
	passAt4  = metric{"pass@4", "pass_at_4", func(r score.Row) *float64 { return r.PassAt4 }, percent}
	needless = metric{"needless\nreads", "needless_reads", func(r score.Row) *float64 { return r.NeedlessReads }, percent}
	price    = metric{"cost\n$", "cost", func(r score.Row) *float64 { return r.Cost }, fixed(1, 4)}
	perTurn  = metric{"in per\nturn", "prompt_tokens_per_turn", func(r score.Row) *float64 { return r.PromptPerTurn }, whole}
	costs    = []metric{
		{"turns", "turns", func(r score.Row) *float64 { return r.Turns }, fixed(1, 1)},
		{"tokens\nin", "prompt_tokens", func(r score.Row) *float64 { return r.PromptTokens }, whole},
		{"tokens\nout", "completion_tokens", func(r score.Row) *float64 { return r.CompletionTokens }, whole},
		{"skill\ntokens", "skill_tokens", func(r score.Row) *float64 { return r.SkillTokens }, whole},
		{"preload\nall", "preload_tokens", func(r score.Row) *float64 { return r.PreloadTokens }, whole},
		{"router\ntop-1", "router_top1", func(r score.Row) *float64 { return r.RouterTop1 }, percent},
	}
)

// ifKnown returns the metric if any row has a figure for it.
func (m metric) ifKnown(board score.Board) []metric {
	if slices.ContainsFunc(board.Rows, func(r score.Row) bool { return m.value(r) != nil }) {
		return []metric{m}
	}
	return nil
}

// policyWidth leaves room for the other columns of the widest grid.
const policyWidth = 21

// WriteBoard prints a leaderboard. The wide view adds its costs, which CSV and JSON always have.
func WriteBoard(w io.Writer, board score.Board, format Format, wide bool) error {
	grid := func(caption string, metrics []metric) Grid {
		g := Grid{Caption: caption, Head: []string{"policy", "condition"}, Labels: 2, Widths: []int{policyWidth}}
		for _, m := range metrics {
			g.Head = append(g.Head, m.head)
		}
		for _, row := range board.Rows {
			cells := []string{row.Policy, row.Condition}
			if row.Incomplete {
				cells[1] += "\nincomplete"
			}
			for _, m := range metrics {
				cells = append(cells, m.show(m.value(row)))
			}
			g.Rows = append(g.Rows, cells)
		}
		return g
	}
	success := grid("Success, %, with its 95% interval over tasks", nil)
	success.Head = slices.Concat(success.Head, board.Benchmarks, []string{"overall"})
	for i, row := range board.Rows {
		for _, benchmark := range board.Benchmarks {
			success.Rows[i] = append(success.Rows[i], successCell(row.Benchmarks[benchmark], format, 0))
		}
		success.Rows[i] = append(success.Rows[i], successCell(row.Success, format, 1))
	}
	reads := slices.Concat(selection, needless.ifKnown(board), passAt4.ifKnown(board), price.ifKnown(board))
	grids := []Grid{success, grid("Trials that read the oracle, a misleading skill, and the oracle alone (clean), %", reads)}
	if wide {
		grids = append(grids, grid("Cost of a trial; skill tokens, loaded and for preloading the slate, are estimates", slices.Concat(costs[:2], perTurn.ifKnown(board), costs[2:])))
	}
	return Document{Title: board.Title, Grids: grids, Notes: board.Notes, Flat: flatBoard(board), Value: board}.
		WithConfusions(board.Confusions, wide).Write(w, format)
}

// successCell puts the interval under the figure in a terminal, where a benchmark's has no room for decimals.
func successCell(s score.Success, format Format, decimals int) string {
	if s.Success == nil {
		return absent
	}
	if s.Interval == nil {
		return percent(s.Success)
	}
	if format != Terminal {
		return fmt.Sprintf("%s (%.1f-%.1f)", percent(s.Success), 100*s.Interval[0], 100*s.Interval[1])
	}
	scale := 100 * math.Pow10(decimals) // rounded outwards, so that it never claims more than it may
	low, high := math.Floor(s.Interval[0]*scale)/scale, math.Ceil(s.Interval[1]*scale)/scale
	return fmt.Sprintf("%s\n%.*f-%.*f", percent(s.Success), decimals, 100*low, decimals, 100*high)
}

// exact is for CSV, where a figure that is absent is an empty cell.
func exact(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

func exactBounds(interval *stats.Interval) []string {
	if interval == nil {
		return []string{"", ""}
	}
	return []string{exact(&interval[0]), exact(&interval[1])}
}

func flatBoard(board score.Board) *Grid {
	metrics := slices.Concat(selection, []metric{passAt4}, costs)
	g := &Grid{Head: []string{"policy", "condition", "partial", "incomplete", "success", "low", "high"}, Labels: 2}
	for _, m := range metrics {
		g.Head = append(g.Head, m.key)
	}
	for _, name := range board.Benchmarks {
		g.Head = append(g.Head, name+"_trials", name+"_success", name+"_low", name+"_high")
	}
	if board.AsPublished {
		g.Head = append(g.Head, "as_published")
	}
	g.Head = append(g.Head, "fingerprint")
	optional := slices.Concat(price.ifKnown(board), perTurn.ifKnown(board), needless.ifKnown(board))
	for _, m := range optional {
		g.Head = append(g.Head, m.key)
	}
	for _, row := range board.Rows {
		cells := []string{row.Policy, row.Condition, strconv.FormatBool(board.Partial), strconv.FormatBool(row.Incomplete), exact(row.Success.Success)}
		cells = append(cells, exactBounds(row.Interval)...)
		for _, m := range metrics {
			cells = append(cells, exact(m.value(row)))
		}
		for _, name := range board.Benchmarks {
			s := row.Benchmarks[name]
			cells = append(append(cells, strconv.Itoa(s.Trials), exact(s.Success)), exactBounds(s.Interval)...)
		}
		if board.AsPublished {
			cells = append(cells, "true")
		}
		cells = append(cells, cmp.Or(row.Source, board.Fingerprint))
		for _, m := range optional {
			cells = append(cells, exact(m.value(row)))
		}
		g.Rows = append(g.Rows, cells)
	}
	return g
}
