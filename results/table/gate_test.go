package table

import (
	"encoding/xml"
	"strings"
	"testing"

	"skillslate/results/score"
)

func TestNamesStayTextInTheGate(t *testing.T) {
	const name = "]]></x><img src=\"y\">&amp;|`[a](b)\n# *h*\x1b\x00"
	edits := []score.SkillChange{{Skill: name, Edit: score.DescriptionEdited}}
	c := score.Comparison{
		Title: "On " + name, Regressed: true, Unpaired: []string{name},
		Changes: score.Changes{Skills: edits, Settings: []string{name}, Added: []string{name}, Removed: []string{name}, Edited: []string{name}},
		Pairs: []score.Pair{{
			BasePolicy: name, NewPolicy: name, Flips: []score.Flip{{Task: name, Base: 1}},
			Skills: []score.SkillTest{{Skill: name, Base: 1, Regressed: true, Instead: []score.Confusion{{Chosen: name}}, Suspects: edits}},
		}},
	}
	var junit, summary strings.Builder
	var report junitReport
	if err := WriteJUnit(&junit, c); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal([]byte(junit.String()), &report); err != nil || report.Tests != 3 || report.Failures != 1 || report.Errors != 1 {
		t.Fatal(err, junit.String())
	}
	test := report.Suites[0].Cases[1]
	for _, text := range []string{report.Name, report.Suites[0].Output, test.Class, test.Name, test.Failure.Message, test.Failure.Text} {
		if !strings.Contains(oneLine(text), oneLine(name)) {
			t.Errorf("%q lacks the name", text)
		}
	}

	if err := WriteComparison(&summary, c, Markdown, true); err != nil {
		t.Fatal(err)
	}
	const escaped = "\\]\\]&gt;&lt;/x&gt;&lt;img src=\"y\"&gt;&amp;amp;\\|\\`\\[a\\](b) # \\*h\\*\uFFFD\uFFFD"
	if rest := strings.ReplaceAll(summary.String(), escaped, ""); rest == summary.String() || strings.Contains(rest, "img") {
		t.Error(summary.String())
	}
}
