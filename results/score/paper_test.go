package score

import (
	"math"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/results/store"
)

// Each overall figure must follow from its benchmarks', which catches one that is mistyped.
func TestPaperRowsAddUp(t *testing.T) {
	for _, row := range PaperBoard().Rows {
		passed := 0.0
		for _, b := range row.Benchmarks {
			passed += math.Round(*b.Success * float64(b.Trials))
		}
		if row.Trials != 385 || math.Abs(passed/385-*row.Success.Success) > 0.0005 {
			t.Errorf("%s: %v of %d passed", row.Policy, passed, row.Trials)
		}
	}
}

func TestPaperGoesOnlyBesideItsOwnProtocol(t *testing.T) {
	for refusal, change := range map[string]func(*record.Run){
		"":               func(*record.Run) {},
		"--as-published": func(r *record.Run) { r.Settings.AsPublished = false },
		"protocol all":   func(r *record.Run) { r.Protocol = "all" },
		"--max-turns":    func(r *record.Run) { r.Settings.MaxTurns = 5 },
		"shard 1/2":      func(r *record.Run) { r.Shard.Count = 2 },
	} {
		run := &record.Run{
			Format: 1, Suite: "pack", Protocol: "280", Shard: record.Shard{Count: 1}, Conditions: []string{"mixed"},
			Policies: []record.Policy{{Name: "p"}}, Settings: record.Settings{AsPublished: true},
		}
		for _, benchmark := range paperBenchmarks {
			run.Tasks = append(run.Tasks, record.TaskInfo{Benchmark: benchmark, Task: "t", Repeats: 4})
		}
		change(run)
		tally, err := Load([]*store.Folder{folderOf(t, run, nil)})
		if err != nil {
			t.Fatal(err)
		}
		board, err := tally.BoardBesidePaper()
		if refusal != "" {
			if err == nil || !strings.Contains(err.Error(), refusal) {
				t.Errorf("%v, want %q", err, refusal)
			}
		} else if err != nil || len(board.Rows) != 8 || board.Rows[0].Source != "" || board.Rows[7].Source != FromPaper || *board.Rows[7].Success.Success != 0.5 {
			t.Errorf("%+v, %v", board.Rows, err)
		}
	}
}
