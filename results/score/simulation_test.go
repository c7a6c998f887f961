package score

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"skillslate/results/record"
	"skillslate/results/stats"
)

// The model: twenty cases at the default repeats. Each has its own chance of passing, drawn evenly from a range for each
// simulated team, and trials are independent. An edit leaves two cases, picked by lot, a chance of brokenChance.
const (
	simulatedCases = 20
	brokenChance   = 0.05
	simulatedTeams = 1000
)

type simulation struct {
	*rand.Rand
	perSkill int // cases
}

func (s simulation) run(chances []float64) *Baseline {
	b := &Baseline{Run: record.Run{Library: &record.Library{Cases: true}}, Rows: []BaselineRow{{Condition: "mixed", Tasks: map[string]Counts{}}}}
	for i, chance := range chances {
		task := record.TaskInfo{Task: fmt.Sprint(i), Repeats: CaseRepeats}
		counts := Counts{Wanted: []string{fmt.Sprint(i / s.perSkill)}}
		for range CaseRepeats {
			counts.Passed += one(s.Float64() < chance)
			counts.PromptTokens += 1000 + int(200*s.ExpFloat64())
		}
		counts.Right = counts.Passed
		b.Run.Tasks, b.Rows[0].Tasks[task.Name()] = append(b.Run.Tasks, task), counts
	}
	return b
}

// rates are how often the gate fails, a skill is named, and the intervals of success and of tokens cover the truth.
func (s simulation) rates(t *testing.T, least float64, broken int) (failed, named, covered, costCovered float64) {
	share := func(holds bool) float64 { return float64(one(holds)) / simulatedTeams }
	covers := func(interval *stats.Interval, truth float64) float64 {
		return share(interval[0] <= truth && truth <= interval[1])
	}
	for range simulatedTeams {
		chances, truth := make([]float64, simulatedCases), 0.0
		for i := range chances {
			chances[i] = least + (1-least)*s.Float64()
		}
		base := s.run(chances)
		for _, i := range s.Perm(simulatedCases)[:broken] {
			truth, chances[i] = truth+(brokenChance-chances[i])/simulatedCases, brokenChance
		}
		// A tolerance that is never reached, so that tokens have an interval and no say.
		c, err := Compare(base, s.run(chances), Gate{Metrics: []Rule{{tokensMetric, 1}}})
		if err != nil {
			t.Fatal(err)
		}
		pair := c.Pairs[0]
		failed, named = failed+share(c.Regressed), named+share(pair.Skills[0].Regressed)
		covered, costCovered = covered+covers(pair.Interval, truth), costCovered+covers(pair.Gates[0].Interval, 0)
	}
	return failed, named, covered, costCovered
}

func TestGateBySimulation(t *testing.T) {
	for _, least := range []float64{0.9, 0.8, 0.6} {
		for _, perSkill := range []int{1, 2} {
			t.Run(fmt.Sprintf("chances from %v, %d for each skill", least, perSkill), func(t *testing.T) {
				t.Parallel()
				s := simulation{rand.New(rand.NewPCG(1, 2)), perSkill}
				alarms, _, covered, costCovered := s.rates(t, least, 0)
				caught, named, coveredAfter, _ := s.rates(t, least, 2)
				t.Logf("false alarms %.3f, caught %.3f, a skill named %.3f; coverage %.3f unchanged, %.3f edited, %.3f of tokens",
					alarms, caught, named, covered, coveredAfter, costCovered)
				if alarms > 0.05 || caught < 0.9 || min(covered, coveredAfter, costCovered) < 0.93 || max(covered, coveredAfter, costCovered) > 0.98 {
					t.Fail()
				}
			})
		}
	}
}
