package table

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"skillslate/results/score"
)

// methodWidth leaves room for the audit's other columns.
const methodWidth = 11

const (
	auditKey = "Share: the median part of a rollout's loss weight that is on skills' names, over the trained rollouts that name one. " +
		"Sign: the part of their oracle reads whose name got a negative advantage. " +
		"Value: success with an oracle read less success without, within the groups that have both, trained or not, with a 95% interval over groups."
	auditPaper = "The paper's figures, on 12,800 outcome-only rollouts: share 0.14% (0.381% in its shortest bin, 0.053% in its longest); " +
		"sign 28.9% in its shortest bin, 61.7% in its longest; value +11.2 points."
)

// WriteAudit prints each method's figures, overall and by the length of a trajectory.
func WriteAudit(w io.Writer, report score.AuditReport, format Format) error {
	grid := Grid{
		Head:   []string{"method", "tokens", "graded", "share\n%", "of\nnamed", "sign\n%", "of\nreads", "value\npoints", "of\ngroups"},
		Labels: 2, Widths: []int{methodWidth},
	}
	flat := &Grid{Head: []string{
		"method", "bin", "from", "to", "rollouts", "trained", "share", "named", "sign", "negative", "oracle_reads",
		"value", "low", "high", "groups", "with", "without",
	}, Labels: 2}
	var sources []string
	for _, m := range report.Methods {
		grid.Rows = append(grid.Rows, append([]string{m.Method, "all"}, auditCells(m.Overall)...))
		flat.Rows = append(flat.Rows, append([]string{m.Method, "all", "", ""}, flatAuditCells(m.Overall)...))
		for _, bin := range m.Bins {
			name := fmt.Sprintf("%d-%d", bin.From, bin.To)
			grid.Rows = append(grid.Rows, append([]string{m.Method, name}, auditCells(bin.Figures)...))
			flat.Rows = append(flat.Rows, slices.Concat([]string{m.Method, name}, counts(bin.From, bin.To), flatAuditCells(bin.Figures)))
		}
		sources = append(sources, fmt.Sprintf("%s: %s. Rollouts trained on: %d of %d. Errors left out: %d.",
			m.Method, strings.Join(m.Runs, ", "), m.Overall.Trained, m.Overall.Rollouts, m.Errors))
	}
	bins := "The bins are quantiles of length, since these trajectories do not fill the paper's."
	if report.PaperBins {
		bins = "The bins are the paper's."
	}
	bins += " For value, a group is in the bin of its rollouts' mean length."
	return Document{
		Title: "The credit that the choice of a skill got, by the length of the trajectory",
		Grids: []Grid{grid}, Flat: flat, Value: report,
		Notes: slices.Concat(sources, report.Notes, []string{auditKey, bins, auditPaper}),
	}.Write(w, format)
}

func auditCells(f score.Figures) []string {
	share, value := percent(nil), percent(nil)
	if f.Share != nil {
		share = fmt.Sprintf("%.3f", 100**f.Share)
	}
	if f.Value != nil {
		value = fmt.Sprintf("%+.1f\n(%+.1f, %+.1f)", 100**f.Value, 100*f.Interval[0], 100*f.Interval[1])
	}
	return []string{strconv.Itoa(f.Rollouts), share, strconv.Itoa(f.Named), percent(f.Sign), strconv.Itoa(f.OracleReads), value, strconv.Itoa(f.Groups)}
}

func flatAuditCells(f score.Figures) []string {
	return slices.Concat(
		counts(f.Rollouts, f.Trained), []string{exact(f.Share)}, counts(f.Named), []string{exact(f.Sign)}, counts(f.Negative, f.OracleReads),
		[]string{exact(f.Value)}, exactBounds(f.Interval), counts(f.Groups, f.With, f.Without))
}

func counts(numbers ...int) (cells []string) {
	for _, n := range numbers {
		cells = append(cells, strconv.Itoa(n))
	}
	return cells
}
