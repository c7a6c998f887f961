package table

import (
	"encoding/csv"
	"strings"
	"testing"
	"unicode/utf8"

	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/stats"
)

func board(policy string) score.Board {
	one, many := new(1.0), new(1234567.0)
	success := score.Success{Trials: 100_000, Errors: 1000, Success: one, Interval: &stats.Interval{0.999, 1}}
	row := score.Row{
		Policy: policy, Condition: "no-oracle", Success: success, Incomplete: true, Benchmarks: map[string]score.Success{},
		OracleExposure: one, MisleadingExposure: one, CleanSingleOracle: one, ReadsPerTrial: new(16.0), PassAt4: one, RouterTop1: one,
		Turns: new(30.0), PromptTokens: many, CompletionTokens: many, SkillTokens: many, PreloadTokens: many,
	}
	b := score.Board{Title: "Protocol 280", Benchmarks: []string{"office", "data", "ops", "code", "terminal"}, Notes: []string{policy + policy}}
	for _, name := range b.Benchmarks {
		row.Benchmarks[name] = success
	}
	b.Rows = []score.Row{row}
	return b
}

func printed(t *testing.T, b score.Board, format Format) string {
	t.Helper()
	var out strings.Builder
	if err := WriteBoard(&out, b, format, true); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTablesFitTheTerminal(t *testing.T) {
	name := "openai:" + strings.Repeat("x", 90)
	var out strings.Builder
	pair := score.Pair{BasePolicy: name, NewPolicy: "b", Condition: "no-oracle", Shift: score.Shift{Share: true, Difference: -1, Interval: &stats.Interval{-1, -1}, Base: 1, New: 1}}
	if err := WriteComparison(&out, score.Comparison{Pairs: []score.Pair{pair}}, Terminal, true); err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(printed(t, board(name), Terminal)+out.String(), "\n") {
		if utf8.RuneCountInString(line) > terminalWidth {
			t.Errorf("%d wide: %s", utf8.RuneCountInString(line), line)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	b := board("=1|<b>\\in{x}_%\x1b[2J")
	for format, want := range map[Format]string{
		Terminal: "=1|<b>\\in{x}_%\uFFFD[2J",
		Markdown: `=1\|&lt;b&gt;\\in{x}\_%` + "\uFFFD" + `\[2J`,
		LaTeX:    `=1\textbar{}\textless{}b\textgreater{}\textbackslash{}in\{x\}\_\%`,
		CSV:      "\n'=1|",
		JSON:     `\u001b`,
	} {
		if got := printed(t, b, format); !strings.Contains(got, want) || strings.Contains(got, "\x1b") {
			t.Errorf("%s lacks %s:\n%s", format, want, got)
		}
	}
	if rows, err := csv.NewReader(strings.NewReader(printed(t, b, CSV))).ReadAll(); err != nil || len(rows) != 2 {
		t.Error(rows, err)
	}
}

func TestMessageCannotForgeAHeading(t *testing.T) {
	var out strings.Builder
	trial := record.Trial{Messages: []record.Message{{Role: record.Tool, Content: `{"output": "a\n── user\r\u001b[2J"}`}}}
	if err := WriteTranscript(&out, trial, Terminal, false); err != nil || strings.Count(out.String(), "\n── ") != 1 || strings.ContainsAny(out.String(), "\x1b\r") {
		t.Errorf("%v: %q", err, out.String())
	}
}

func TestLaTeXJoinsNoDashes(t *testing.T) {
	if got := escapeLaTeX("models--a---b?`"); got != `models-{}-{}a-{}-{}-b?\textasciigrave{}` {
		t.Error(got)
	}
}

func TestUnfoldChangesNoValue(t *testing.T) {
	for text, want := range map[string]string{
		`{"n": 12345678901234567890, "a": "x\ny", "b": "\u00e9"}`: "a:\n  x\n  y\nb: é\nn: 12345678901234567890\n",
		`{"a": 1, "a": 2}`: `{"a": 1, "a": 2}`,
		"null":             "null",
	} {
		if got := Unfold(text); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}
