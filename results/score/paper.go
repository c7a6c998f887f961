package score

import (
	"errors"
	"fmt"
	"slices"
)

// FromPaper is the Source of a row that the SkillGate paper reports.
const FromPaper = "paper"

// paperSuite is the asset pack, which has a fixed protocol only if its tasks are the paper's.
const paperSuite = "pack"

var (
	paperBenchmarks = []string{"claw", "sb_ns", "seta_synth", "swe_lite", "tb2"}
	paperTrials     = map[string][]int{"385": {161, 32, 120, 40, 32}, "280": {56, 32, 120, 40, 32}}
)

// A paperRow is a method's figures, under the mixed condition.
type paperRow struct {
	method             string
	percent385         []float64 // for each benchmark, and then overall
	passed280          []int     // for each benchmark
	oracle, misleading float64   // per cent, on 280
}

var paperRows = []paperRow{
	{"Qwen3.5-9B", []float64{44.7, 0.0, 24.2, 15.0, 9.4, 28.6}, []int{34, 0, 29, 6, 3}, 5.7, 8.9},
	{"SFT", []float64{50.9, 6.2, 40.0, 45.0, 21.9, 40.8}, []int{29, 2, 48, 18, 7}, 37.9, 61.8},
	{"Selection BC", []float64{52.2, 15.6, 43.3, 50.0, 34.4, 44.7}, []int{28, 5, 52, 20, 11}, 71.4, 31.4},
	{"SelSkill-DPO", []float64{52.8, 0.0, 47.5, 60.0, 37.5, 46.2}, []int{31, 0, 57, 24, 12}, 66.1, 51.8},
	{"Skill-free RL", []float64{55.9, 9.4, 47.5, 42.5, 31.2, 46.0}, []int{29, 3, 57, 17, 10}, 35.4, 55.0},
	{"Outcome-only RL", []float64{57.1, 3.1, 50.0, 45.0, 31.2, 47.0}, []int{29, 1, 60, 18, 10}, 54.3, 69.6},
	{"Skill1", []float64{57.1, 9.4, 38.3, 52.5, 31.2, 44.7}, nil, 53.5, 45.5},
	{"SkillGate", []float64{60.2, 15.6, 54.2, 65.0, 37.5, 53.2}, []int{32, 5, 65, 26, 12}, 83.9, 21.8},
}

const paperNote = "Rows marked (paper) are the SkillGate authors' own figures, from their README and code. They were not run here, " +
	"and have no intervals. Their reads are those of protocol 280."

// PaperBoard is the paper's rows alone.
func PaperBoard() Board {
	board := Board{Suite: paperSuite, Protocol: "385", AsPublished: true, Title: "Protocol 385, as the SkillGate paper reports it", Benchmarks: paperBenchmarks}
	return board.withPaper()
}

// BoardBesidePaper is the leaderboard and then the paper's rows, or an error if the two do not compare.
func (t *Tally) BoardBesidePaper() (Board, error) {
	board, settings := t.Board(), t.run.Settings
	switch {
	case !settings.AsPublished || t.run.Suite != paperSuite:
		return Board{}, errors.New("these runs were not made on the paper's tasks with --as-published")
	case paperTrials[t.run.Protocol] == nil || !slices.Equal(board.Benchmarks, paperBenchmarks):
		return Board{}, fmt.Errorf("these runs are of protocol %s, and the paper has the tasks of 385 and 280", t.run.Protocol)
	case settings.Reshuffle || settings.MaxTurns != 0 || settings.MaxTokens != 0:
		return Board{}, errors.New("these runs change the paper's protocol with --reshuffle, --max-turns or --max-tokens")
	case board.Partial:
		return Board{}, errors.New("these runs lack shard " + listShards(board.Rows[0].MissingShards))
	}
	return board.withPaper(), nil
}

func (b Board) withPaper() Board {
	for _, p := range paperRows {
		if b.Protocol == "385" || p.passed280 != nil {
			b.Rows = append(b.Rows, p.row(b.Protocol))
		}
	}
	b.Notes = append(b.Notes, paperNote)
	return b
}

// fromPercent takes a percentage with one decimal, and gives a share that prints with three.
func fromPercent(percent float64) *float64 { return ratio(int(percent*10+0.5), 1000) }

func (p paperRow) row(protocol string) Row {
	row := Row{
		Policy: p.method + " (paper)", Condition: "mixed", Source: FromPaper, Benchmarks: map[string]Success{},
		OracleExposure: fromPercent(p.oracle), MisleadingExposure: fromPercent(p.misleading),
	}
	passed := 0
	for i, trials := range paperTrials[protocol] {
		success := Success{Trials: trials, Success: fromPercent(p.percent385[i])}
		if protocol == "280" {
			success.Success, passed = ratio(p.passed280[i], trials), passed+p.passed280[i]
		}
		row.Benchmarks[paperBenchmarks[i]], row.Trials = success, row.Trials+trials
	}
	if row.Success.Success = fromPercent(p.percent385[len(paperBenchmarks)]); protocol == "280" {
		row.Success.Success = ratio(passed, row.Trials)
	}
	return row
}
