package score

import (
	"reflect"
	"testing"

	"skillslate/results/record"
)

func TestGapPairsOnlyFinishedTasks(t *testing.T) {
	base, other := stored(t, "P F", "P P", "F F", "F -"), stored(t, "P P", "F F", "P E", "P P")
	other[0].Run.Settings.Seed = 1
	tally, err := Load(append(base, other...))
	if err != nil {
		t.Fatal(err)
	}
	if gap := tally.Gap(0, 1); gap.Change != -0.25 || gap.Tasks != 2 || gap.Better != 1 || gap.Worse != 1 {
		t.Errorf("%+v", gap)
	}
	if row := tally.RowOf(other[0])(record.Key{Policy: "p", Condition: "mixed"}); row != 1 {
		t.Errorf("the second run is row %d", row)
	}
}

func TestChoicesCountASkillOnce(t *testing.T) {
	o, m := reads['o'], reads['m']
	var got Choices
	got.Add(record.Trial{Slate: []record.Offer{m.Offer, o.Offer}, Reads: []record.Read{m, o, m}})
	got.Add(record.Trial{Slate: []record.Offer{o.Offer}})
	want := Choices{
		Trials: 2, First: map[record.Category]int{record.Misleading: 1, "": 1}, Touched: map[record.Category]int{record.Misleading: 1, record.Oracle: 1},
		Places: []Place{{Shown: 2, Read: 1, Oracles: 1}, {Shown: 1, Read: 1, Oracles: 1, OraclesRead: 1}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}

func FuzzPrice(f *testing.F) {
	for _, seed := range []string{"1,2", "openai:a=b=$0.15, 0.6", "NaN,1", "1,Inf", "-1,1", "1,2,3", "="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var prices Prices
		if prices.Set(text) != nil {
			return
		}
		for policy := range prices {
			if cost := *prices.Cost(Row{Policy: policy, PromptTokens: new(1.0), CompletionTokens: new(1.0)}); !(cost >= 0 && cost <= 2) {
				t.Errorf("%q gives a cost of %v", text, cost)
			}
		}
	})
}
