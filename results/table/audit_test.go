package table

import (
	"strings"
	"testing"
	"unicode/utf8"

	"skillslate/results/score"
	"skillslate/results/stats"
)

func TestAuditFitsTheTerminal(t *testing.T) {
	f := score.Figures{
		Rollouts: 999_999, Named: 999_999, OracleReads: 999_999, Groups: 99_999,
		Share: new(0.99), Sign: new(1.0), Value: new(-1.0), Interval: &stats.Interval{-1, -0.9},
	}
	var out strings.Builder
	method := score.MethodAudit{Method: "trajectory-bonus", Bins: []score.LengthBin{{From: 10_001, To: 16_000, Figures: f}}}
	if err := WriteAudit(&out, score.AuditReport{Methods: []score.MethodAudit{method}}, Terminal); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if width := utf8.RuneCountInString(line) - 1; width > terminalWidth {
			t.Errorf("%d wide: %s", width, line)
		}
	}
}
