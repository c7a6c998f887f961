//go:build real

package main

import (
	"fmt"
	"strings"
	"testing"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

// The expected figures were computed apart from this program.
func TestRealConTurECountsAndBaselines(t *testing.T) {
	hopeful := &mock.Server{Answer: func(mock.Request) mock.Reply { return sayVerdict(false, "") }}
	r := evolution(t, feedbackArgs(t, "../../shared/data/dialogues/conture/data.json", hopeful, hopeful, "--steps", "1", "--out", t.TempDir())...).Result
	got := fmt.Sprint(r.Feedback.Census, r.Notes)
	for _, row := range r.Feedback.Rows {
		got += fmt.Sprintf("\n%s, %s: %d/%d %.3f %.3f %.3f; TP %d, FN %d, FP %d", row.Predictor, row.Part, row.TP+row.TN, row.Records,
			row.Accuracy, row.Interval, row.BalancedAccuracy, row.TP, row.FN, row.FP)
	}
	for _, want := range []string{
		"{1066 [{ambiguous 237}", "{empty request or answer 15}", "{duplicate 5}", "stand-ins",
		"[{train 65 298 152 304} {validation 30 110 76 152} {test 24 91 82 164}]",
		"majority, test: 82/164 0.500 [0.424 0.576] 0.500", "majority, unbalanced test: 91/173 0.526 [0.452 0.599] 0.500",
		"bag of words, test: 107/164 0.652 [0.577 0.721] 0.652; TP 54, FN 28, FP 29", "bag of words, unbalanced test: 112/173 0.647 [0.574 0.715] 0.647",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}
