package skill

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox"
	"skillslate/tasks/search"
)

func checkSkim(t interface{ Fatalf(string, ...any) }, text string) {
	parsed, parseErr := Parse("pdf", []byte(text))
	skimmed, skimErr := skim("pdf", strings.NewReader(text))
	if unread := len(text) >= headBytes && skimErr == nil; !unread && fmt.Sprint(parseErr) != fmt.Sprint(skimErr) {
		t.Fatalf("%q: parsing gives %v, and skimming %v", text, parseErr, skimErr)
	}
	if parseErr == nil && !slices.Equal(slices.Collect(search.Words(parsed.Description)), slices.Collect(search.Words(skimmed.Description))) {
		t.Fatalf("%q: parsing gives %q, and skimming %q", text, parsed.Description, skimmed.Description)
	}
}

func TestSkimmingFindsTheParsersWords(t *testing.T) {
	t.Parallel()
	piece := rapid.SampledFrom([]string{
		"\ndescription: ", "\ndescription:", "\nname: ", "\nother: ", "\n", "\n  ", "\n ", " ", "\t", "\r\n", "one", "two", "é", "null", "2",
		`"`, `'`, `\`, `\n`, `\"`, "#", ":", ": ", "- ", "-", ">", "|", "[", "]", "{", "}", "&a ", "*a", "!t ", "? ", ",", "---", "...", "%",
	})
	pieces := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			checkSkim(t, "---\nname: "+pieces.Draw(t, "before")+"\ndescription: "+pieces.Draw(t, "opening")+"one"+pieces.Draw(t, "after")+"\n---\nText\n")
		}
	})
}

func TestSearchReplacesAMatchThatIsBrokenFurtherOn(t *testing.T) {
	dir, long := t.TempDir(), strings.Repeat("é", headBytes)
	err := sandbox.Tree{
		"a/SKILL.md": {Data: clean + long + "\n\xe9"}, "b/SKILL.md": {Data: clean + long},
		"c/SKILL.md": {Data: "---\nnotes: " + long + "\ndescription: Fill in other forms\n---\n"}, "d/SKILL.md": {Data: "Gardens"},
	}.Save(dir)
	if err != nil {
		t.Fatal(err)
	}
	matches, broken, err := Search(dir, "forms", 2)
	if err != nil || len(matches) != 2 || matches[0].Text != clean+long || matches[1].ID != "c" || len(broken) != 1 || !strings.HasPrefix(broken[0].Err.Error(), "line 8") {
		t.Errorf("%v, broken %v: %v", matches, broken, err)
	}
}

func FuzzSkim(f *testing.F) {
	f.Add(clean)
	for _, test := range parseCases {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkSkim(t, text) })
}
