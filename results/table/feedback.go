package table

import (
	"fmt"
	"strconv"

	"skillslate/results/record"
)

// CensusGrids show the parts of a log of feedback, and what cleaning dropped.
func CensusGrids(c record.Census) []Grid {
	parts := Grid{Caption: "Clean records", Head: []string{"part", "conversations", "resolved", "unresolved", "balanced"}, Labels: 1}
	for _, p := range c.Parts {
		parts.Rows = append(parts.Rows, append([]string{p.Part}, counts(p.Conversations, p.Resolved, p.Unresolved, p.Balanced)...))
	}
	dropped := Grid{Caption: fmt.Sprintf("Dropped, of %d records", c.Records), Head: []string{"reason", "records"}, Labels: 1}
	for _, d := range c.Dropped {
		dropped.Rows = append(dropped.Rows, []string{d.Reason, strconv.Itoa(d.Records)})
	}
	return []Grid{parts, dropped}
}

// feedbackGrids show the predictors of users' feedback, and then the records.
func feedbackGrids(f *record.Feedback) []Grid {
	grid := Grid{
		Caption: "Predictions, with resolved as positive. Accuracy is in %, with Wilson's 95% interval",
		Head:    []string{"part", "predictor", "n", "convs", "TP", "FN", "FP", "TN", "unparsable", "accuracy", "interval", "balanced"}, Labels: 2,
	}
	for _, p := range f.Rows {
		row := append([]string{p.Part, p.Predictor}, counts(p.Records, p.Conversations, p.TP, p.FN, p.FP, p.TN, p.Unparsable)...)
		grid.Rows = append(grid.Rows, append(row,
			fmt.Sprintf("%.1f", 100*p.Accuracy), fmt.Sprintf("%.1f-%.1f", 100*p.Interval[0], 100*p.Interval[1]), fmt.Sprintf("%.1f", 100*p.BalancedAccuracy)))
	}
	return append([]Grid{grid}, CensusGrids(f.Census)...)
}
