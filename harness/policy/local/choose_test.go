package local

import (
	"errors"
	"math"
	"strings"
	"testing"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
	"skillslate/trainer/sampler"
)

func TestAnEndingWeighsWhatSamplingItWould(t *testing.T) {
	const opening, ending = "hello", " the big skill"
	format, files := newFormat(t, ChatML)
	speaker := &puppet{Device: CPU(t), lines: Must(format.tokenizer.Continue(ending))(t)}
	m := Random(t, speaker, files, model.Options{})
	p := Policy{Format: *format, Sampler: sampler.New(m), Opening: opening}
	saying := func(text string) []record.Message { return []record.Message{{Role: record.User, Content: text}} }

	reply := Must(Must(p.Start(t.Context(), policy.Setup{MaxTokens: len(speaker.lines)}))(t).Reply(t.Context(), saying("there")))(t)
	want := 0.0
	for _, logProb := range reply.Message.Sampled.LogProbs {
		want += float64(logProb)
	}
	chooser := Chooser{p, m}
	got := Must(chooser.Weigh(t.Context(), []Choice{
		Must(chooser.Choice(saying("there too"), opening, ending))(t), Must(chooser.Choice(saying("there"), opening, " the", ending))(t),
	}))(t)
	if reply.Message.Content != ending || math.Abs(got[1][1]-want) > 1e-4 || got[1][0] <= got[1][1] || got[0][0] == got[1][1] {
		t.Errorf("%q was sampled at %v, and weighs %v", reply.Message.Content, want, got)
	}
	if _, err := chooser.Choice(saying(strings.Repeat("x", 400)), opening, ending); !errors.Is(err, policy.ErrOverflow) {
		t.Error(err)
	}
}
