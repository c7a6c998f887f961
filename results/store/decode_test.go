package store

import (
	"encoding/json"
	"reflect"
	"testing"

	"skillslate/results/record"
)

func sampleLines() []string {
	oracle, other := record.Offer{Skill: "é<b>", Category: record.Oracle}, record.Offer{Skill: "x", Category: record.Relevant}
	key, extent := record.Key{Policy: "p", Condition: "mixed", Benchmark: "b", Task: "t", Repeat: 12}, record.Extent{Offset: 1 << 40, Length: 9}
	return []string{
		record.JSON(record.Trial{Key: key, Status: record.Error, Slate: []record.Offer{}, Reads: []record.Read{}, Transcript: extent}),
		record.JSON(record.Trial{
			Key: key, Status: record.Failed, Reward: new(0.25), Stop: record.Finished, Detail: "wanted \"a\"\n", Turns: 4,
			Slate: []record.Offer{oracle, other}, Reads: []record.Read{{Offer: oracle, Turn: 1}, {Offer: other, Turn: 2, Call: 1}},
			Tokens: record.Tokens{Prompt: 1, Completion: 2, Skills: 3, Preload: 4}, Sandbox: "wasm", Routed: &other,
			Cut: 1, CutOff: 2, Retries: 3, Transcript: extent, Digest: "0123",
			Parts: map[string]float64{"a": 0.5}, Rendered: &record.Rendered{Rewards: []float64{1}},
			Rollout: &record.Rollout{Step: 1, Trained: true, Advantage: -1e-9, IdentityShare: new(0.5), OracleAdvantages: []float64{-1, 2}},
		}),
	}
}

func TestWrittenTrialsNeedNoReflection(t *testing.T) {
	for _, line := range sampleLines() {
		if !new(trialDecoder).quick([]byte(line), new(record.Trial)) {
			t.Error(line)
		}
	}
}

// FuzzTrialDecoder holds it to encoding/json, whatever line came before.
func FuzzTrialDecoder(f *testing.F) {
	for _, first := range sampleLines() {
		for _, second := range sampleLines() {
			f.Add([]byte(first), []byte(second))
		}
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var decoder trialDecoder
		for _, line := range [][]byte{first, second} {
			var got, want record.Trial
			if err, wantErr := decoder.decode(line, &got), json.Unmarshal(line, &want); (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
				t.Fatalf("%q gives %+v, %v; want %+v, %v", line, got, err, want, wantErr)
			}
		}
	})
}
