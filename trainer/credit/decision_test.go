package credit

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/results/record"
)

var abstain = methods["skillgate-abstain"]

// A plan is all of a rollout but its lengths.
type plan struct {
	group  int
	reward float64
	reads  []record.Category
}

// Nothing fits the odd groups.
var plans = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) plan {
	group := rapid.IntRange(0, 3).Draw(t, "group")
	categories := []record.Category{record.Oracle, record.Misleading, record.Relevant}[group%2:]
	return plan{group, float64(rapid.IntRange(0, 1).Draw(t, "reward")), rapid.SliceOfN(rapid.SampledFrom(categories), 0, 2).Draw(t, "reads")}
}), 1, 24)

// played gives each plan a decision, names and work of any length.
func played(t *rapid.T, all []plan) (batch []Rollout) {
	for _, p := range all {
		r := rollout(p.reward, rapid.IntRange(1, 9).Draw(t, "name"), rapid.IntRange(9, 500).Draw(t, "work"), p.reads...)
		if r.Group, r.NothingFits = fmt.Sprint(p.group), new(p.group%2 == 1); len(p.reads) == 0 {
			r.Decision = &Span{0, rapid.IntRange(1, 9).Draw(t, "decision")}
		}
		if err := abstain.Check(r); err != nil {
			t.Fatal(err)
		}
		batch = append(batch, r)
	}
	return batch
}

func TestDecisionsKeepTheChannelsDisjointAndWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkChannels(t, abstain, played(t, plans.Draw(t, "plans"))) })
}

// shares lists each action's part of the selector channel, and its advantage.
func shares(batch []Rollout) (all []float64) {
	credits, total := abstain.Assign(batch), 0.0
	for _, c := range credits {
		total += sum(c.SelectorWeight)
	}
	for i, r := range batch {
		actions := []Span{*r.Decision}
		for _, read := range r.Reads {
			actions = append(actions, read.Identity)
		}
		for _, action := range actions {
			all = append(all, sum(credits[i].SelectorWeight[action[0]:action[1]])/max(total, 1), credits[i].SelectorAdvantage[action[0]])
		}
	}
	return all
}

func TestNoActionsWeightDependsOnAnyLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := plans.Draw(t, "plans")
		if one, other := shares(played(t, all)), shares(played(t, all)); !slices.EqualFunc(one, other, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Fatal(one, other)
		}
	})
}

func TestWhereEveryRolloutReadsTheRuleIsSkillGate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		batch := played(t, slices.DeleteFunc(plans.Draw(t, "plans"), func(p plan) bool { return len(p.reads) == 0 }))
		if !reflect.DeepEqual(abstain.Assign(batch), methods["skillgate"].Assign(batch)) {
			t.Fatal("the credit differs")
		}
	})
}

func TestReadingNothingGainsExactlyWhenNothingFits(t *testing.T) {
	for nothingFits, want := range map[bool]string{true: "[0.5 -0.5 0]", false: "[-0.5 0.5 0]"} {
		batch := []Rollout{rollout(0, 1, 3), rollout(0, 1, 3, record.Misleading), rollout(0, 1, 3)}
		batch[2].Decision = &Span{} // a limit left it no choice
		var got []float64
		for i := range batch {
			batch[i].NothingFits = &nothingFits
		}
		for _, c := range abstain.Assign(batch) {
			got = append(got, c.SelectorAdvantage[1])
		}
		if fmt.Sprint(got) != want {
			t.Errorf("nothing fits is %v: %v", nothingFits, got)
		}
	}
}

func TestBadDecisionsAreRefused(t *testing.T) {
	for fields, want := range map[string]string{
		`"decision": [0,1]`: "needs nothing_fits", `"nothing_fits": false`: "needs nothing_fits",
		`"nothing_fits": true, "decision": [0,1]`: "an oracle was read", `"nothing_fits": false, "decision": [2,9]`: "the 4 tokens",
		`"nothing_fits": false, "decision": [0,2]`: "token 1 of the decision", `"nothing_fits": false, "decision": [2,4]`: "token 3 of the decision",
	} {
		if _, err := abstain.ReadBatch(strings.NewReader("{"+fields+","+line[1:]), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}
