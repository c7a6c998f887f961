package trainer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer/credit"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
)

// turn makes a reply from its tokens, which | divides. What is in angle brackets is a call, and what comes before a colon is reasoning.
func turn(spelled string) record.Message {
	s := &record.Sampled{Tokens: []int32{1}, From: 1}
	for token := range strings.SplitSeq(spelled, "|") {
		s.Text += token
		s.Tokens, s.LogProbs, s.Ends = append(s.Tokens, int32(len(token))), append(s.LogProbs, -5), append(s.Ends, len(s.Text))
	}
	s.ContentAt = strings.Index(s.Text, ":") + 1
	m := record.Message{Role: record.Assistant, Content: s.Text[s.ContentAt:], Sampled: s}
	if from := strings.Index(m.Content, "<"); from >= 0 {
		m.Calls = []record.Call{{Span: record.Extent{Offset: int64(from), Length: int64(strings.Index(m.Content, ">") + 1 - from)}}}
	}
	return m
}

func read(skill string, category record.Category, turn int) record.Read {
	return record.Read{Offer: record.Offer{Skill: skill, Category: category}, Turn: turn}
}

func TestSpansComeFromTheSampledTokens(t *testing.T) {
	for spelled, want := range map[string]string{
		"pdf|:|pdf| <|cat |s/|pdf|/x|>|.":   "[{oracle [5 11] [8 9]}]",
		"<|cat s|/p|d|f/|x>":                "[{oracle [2 8] [4 7]}]",
		"<|cat |pdf|-forms/x |pdf|/x|>":     "[{oracle [2 9] [6 7]}]",
		"<|pdf| |s/|pdf|/x; echo |pdf|>":    "[{oracle [2 10] [6 7]}]",
		"<|cat |s/|p*|/x |pdf-forms| pdfs>": "[{oracle [2 9] [0 0]}]",
	} {
		r := newRollout(&record.Trial{Messages: []record.Message{turn("a|b"), {Role: record.User}, turn(spelled)}, Reads: []record.Read{read("pdf", record.Oracle, 2)}})
		if got := fmt.Sprint(r.Reads); got != want {
			t.Errorf("%s: %s, want %s", spelled, got, want)
		}
	}
}

func trialThatReads(category record.Category, reward *float64) record.Trial {
	trial := record.Trial{Status: record.Failed, Reward: reward, Messages: []record.Message{turn("So|<|/|" + string(category) + "|/|>|.")}}
	if trial.Reads = []record.Read{read(string(category), category, 1)}; reward == nil {
		trial.Status = record.Error
	}
	return trial
}

func playStep(t *testing.T, method string, most int, groups ...[]record.Trial) (record.Step, []record.Trial) {
	m := smallModel(t, 0)
	g := GRPO{Policy: m, Reference: m, Method: Must(credit.MethodNamed(method))(t), Loss: testLoss, Prompts: 1, MostPrompts: most}
	g.Play = func(_ context.Context, first, count int) (played []Group, _ error) {
		for _, trials := range groups[first-100:][:count] {
			played = append(played, Group{Trials: trials})
		}
		return played, nil
	}
	step, trials, err := g.Gradient(t.Context(), store.Progress{Step: 4, Groups: 100})
	return Must(step, err)(t), trials
}

func TestOnlyAGroupWithBothChannelsSilentIsReplaced(t *testing.T) {
	tied := func(last record.Category) (trials []record.Trial) {
		for _, category := range append(slices.Repeat([]record.Category{record.Oracle}, 7), last) {
			trials = append(trials, trialThatReads(category, new(0.35)))
		}
		return trials
	}
	step, trials := playStep(t, "skillgate", 3, tied(record.Oracle), tied(record.Misleading))
	if step.Groups != 2 || step.Silent != 1 || step.Tokens != 8*7 || trials[0].Rollout.Trained || trials[15].Rollout.Advantage != 0 || trials[15].Rollout.Group != 101 {
		t.Errorf("%+v, %+v", step.Reinforced, trials[15].Rollout)
	}
	if step, _ = playStep(t, "outcome", 2, tied(record.Oracle), tied(record.Misleading)); step.Silent != 2 || step.Skipped == "" {
		t.Errorf("equal rewards taught something: %+v", step)
	}
}

func TestErrorsAreLeftOutAndCreditIsNoted(t *testing.T) {
	step, trials := playStep(t, "skillgate", 1,
		[]record.Trial{trialThatReads(record.Oracle, new(0.0)), trialThatReads(record.Misleading, new(1.0)), trialThatReads(record.Oracle, nil)})
	if step.Errors != 1 || step.Reward != 0.5 || step.Tokens != 14 || trials[2].Rollout.Trained {
		t.Errorf("%+v", step.Reinforced)
	}
	// 14 tokens: each of four task tokens weighs 14/4, and each of two names 0.2 x 14/2.
	got := fmt.Sprintf("%.3v %.3v %v", trials[0].Messages[0].Credit, *trials[0].Rollout.IdentityShare, trials[0].Rollout.OracleAdvantages)
	if want := "[{So 001 tas 3.5 -0.707} {</ 002 mas 0 0} {ora 001 sel 1.4 0.5} {/> 002 mas 0 0} {. 001 tas 3.5 -0.707}] 0.167 [0.5]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
