package table

import (
	"regexp"
	"strings"
	"testing"

	"skillslate/results/record"
)

func TestColourAddsOnlyOurOwnCodes(t *testing.T) {
	trial := record.Trial{Rollout: &record.Rollout{Trained: true}, Messages: []record.Message{{Role: record.Assistant, Credit: []record.Stretch{
		{Text: "a\x1b[31m\n── user\r⟦9 selector +⟧", Tokens: 2, Channel: record.TaskChannel, Weight: 1, Advantage: -1},
		{Text: "b", Tokens: 1, Channel: record.SelectorChannel, Weight: 2, Advantage: 1},
		{Text: "c", Tokens: 1, Channel: record.SelectorChannel, Weight: 99, Advantage: 1},
		{Text: "d", Tokens: 3, Channel: record.TaskChannel, Weight: 1, Advantage: -1},
	}}}}
	const reply = "  ⟦1 task -⟧a\uFFFD[31m\n  ── user\uFFFD\uFFFD9 selector +\uFFFD⟦2 selector +⟧b⟦3 selector +⟧c⟦1 task -⟧d\n"
	ours := regexp.MustCompile("\x1b\\[(0|2|97;48;5;\\d+(;4)?)m")
	for colour, styles := range map[bool]int{false: 0, true: 4} {
		var out strings.Builder
		if err := WriteTranscript(&out, trial, Terminal, colour); err != nil {
			t.Fatal(err)
		}
		used := map[string]bool{}
		plain := ours.ReplaceAllStringFunc(out.String(), func(code string) string { used[code] = true; return "" })
		if !strings.HasSuffix(plain, reply) || !strings.Contains(plain, "tokens 5 ") || strings.Contains(plain, "\x1b") || len(used) != styles {
			t.Errorf("%d styles in %q", len(used), out.String())
		}
	}
}
