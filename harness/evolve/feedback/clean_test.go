package feedback

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/harness/evolve"
)

func TestEachDropIsCountedByItsFirstReason(t *testing.T) {
	var text strings.Builder
	for _, fields := range []string{
		`"id":"ambiguous","label":"ambiguous","confidence":0.1`,
		`"id":"weak","confidence":0.79,"proactive":true`,
		`"id":"outreach","proactive":true,"request":""`,
		`"id":"empty","answer":" \n"`,
		`"id":"silent","label":""`,
		`"id":"awaiting","label":"","next":"Well?"`,
		`"id":"9","request":"Same  thing"`,
		`"id":"10","request":" same THING\n","confidence":0.8`,
		`"id":"other history","request":"same thing","history":[{"role":"user","content":"Hi"}]`,
		`"id":"other field","request":"same","answer":"thing A"`,
		`"id":"for","request":"disputed"`, `"id":"for too","request":"disputed"`, `"id":"against","request":"disputed","label":"unresolved"`,
	} {
		fmt.Fprintf(&text, `{"conversation":"c","request":"Q","answer":"A","label":"resolved",%s}`+"\n", fields)
	}
	log, err := read(strings.NewReader(text.String()), true)
	if err != nil {
		t.Fatal(err)
	}
	kept, dropped := clean(log.Records)
	const want = "[{10 resolved} {other history resolved} {other field resolved}] [{ambiguous 1} {low confidence 1} {proactive 1} {empty request or answer 1} " +
		"{no label and no next message 1} {no label from the labeller 1} {duplicate 1} {duplicates whose labels disagree 3}] [{awaiting }]"
	if got := fmt.Sprint(items(kept), dropped, items(awaiting(log.Records))); got != want {
		t.Error(got)
	}
	if _, err := log.Split("0", 0); err == nil || !strings.Contains(err.Error(), "has 3 resolved and 0 unresolved") {
		t.Error(err)
	}
}

func TestASplitKeepsGroupsWholeAndLosesNoRecord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := &Log{}
		for i, draw := range rapid.SliceOfN(rapid.IntRange(0, 999), 200, 200).Draw(t, "draws") {
			log.Records = append(log.Records, &Record{
				ID: fmt.Sprint(i), Conversation: fmt.Sprint(i % 80), Group: fmt.Sprint(i % 40), Confidence: 1,
				Turn: Turn{Request: fmt.Sprint(i + draw), Answer: "A"}, Label: []Label{Resolved, Unresolved, Ambiguous}[(i+draw/7)%3],
			})
		}
		most := rapid.SampledFrom([]int{0, 20, 200}).Draw(t, "most")
		s, err := log.Split(rapid.String().Draw(t, "salt"), most)
		if err != nil {
			t.Skip(err)
		}
		total, partOf := 0, map[string]int{}
		for _, d := range s.Dropped {
			total += d.Records
		}
		for part, records := range s.All {
			if most > 0 && len(records) > most {
				t.Fatalf("%s has %d records", evolve.Part(part), len(records))
			}
			for _, r := range records {
				if earlier, seen := partOf[r.Group]; seen && earlier != part {
					t.Fatalf("group %s is in two parts", r.Group)
				}
				partOf[r.Group], total = part, total+1
			}
			if each := min(s.Parts[part].Resolved, s.Parts[part].Unresolved); count(s.Balanced[part], Resolved) != each || count(s.Balanced[part], Unresolved) != each {
				t.Fatalf("%s is not balanced", evolve.Part(part))
			}
		}
		if total != len(log.Records) {
			t.Fatalf("%d records are accounted for", total)
		}
	})
}

func TestLabellingInRoundsGivesTheSampleOfTheWholeLog(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, partly, labels := &Log{}, &Log{}, map[string]Label{}
		for i, draw := range rapid.SliceOfN(rapid.IntRange(0, 999), 120, 120).Draw(t, "draws") {
			r := Record{
				ID: fmt.Sprint(i), Group: fmt.Sprint(i), Confidence: 1, Next: "Well?",
				Turn: Turn{Request: fmt.Sprint((i + draw) % 150), Answer: "A"}, Label: []Label{Resolved, Unresolved, Ambiguous}[(i+draw/7)%3],
			}
			whole.Records, labels[r.ID] = append(whole.Records, new(r)), r.Label
			if draw%5 < 4 {
				r.Label = ""
			}
			partly.Records = append(partly.Records, &r)
		}
		const partSize = 8
		salt := rapid.String().Draw(t, "salt")
		for round := range partly.rounds(salt, partSize) {
			for _, r := range round {
				if r.Label != "" {
					t.Fatalf("%s is labelled twice", r.ID)
				}
				r.Label = labels[r.ID]
			}
		}
		sample := func(log *Log) (parts [][]evolve.Item) {
			if s, err := log.Split(salt, partSize); err == nil {
				for _, records := range s.All {
					parts = append(parts, slices.SortedFunc(slices.Values(items(records)), func(a, b evolve.Item) int { return strings.Compare(a.ID, b.ID) }))
				}
			}
			return parts
		}
		if got, want := fmt.Sprint(sample(partly)), fmt.Sprint(sample(whole)); got != want {
			t.Fatalf("%s, not %s", got, want)
		}
	})
}
