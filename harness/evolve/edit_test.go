package evolve

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"skillslate/results/record"
)

func TestEdits(t *testing.T) {
	for _, c := range []struct{ text, op, target, content, want, skipped string }{
		{"a\nb\n", "append", "", "c", "a\nb\nc\n", ""},
		{"a\nb\n", "insert_after", "a", "c", "a\nc\nb\n", ""},
		{"a\nb\n", "replace", "b", "x", "a\nx\n", ""},
		{"a\nb\n", "delete", "a\n", "", "b\n", ""},
		{"a\nb\n", "delete", "z", "", "", "not in the text"},
		{"a\nb\n", "delete", "\n", "", "", "more than once"},
		{"a\nb\n", "insert_after", "a\n", "c\n", "a\nc\nb\n", ""},
		{"a z\nb", "insert_after", "a", "c", "a z\nc\nb", ""},
		{"a\nb", "insert_after", "b", "c", "a\nb\nc\n", ""},
		{"a\nb\n", "insert_after", "z", "c", "", "not in the text"},
		{"aaa", "replace", "aa", "b", "", "more than once"},
		{"a", "replace", "", "b", "", "no target"},
		{"a", "append", "", " ", "", "no content"},
		{"a", "append", "", "\x1b[2J", "", "control character"},
		{"a", "rewrite", "a", "b", "", "its op"},
		{"a", "append", "", strings.Repeat("é", 400), "a\n" + strings.Repeat("é", 400) + "\n", ""},
		{"a", "append", "", strings.Repeat("é", 401), "", "over 400"},
		{strings.Repeat("a", 7998), "append", "", "b", "", "over 8000"},
	} {
		edits := []record.Edit{{Op: c.op, Target: c.target, Content: c.content}}
		got := applyEdits(c.text, edits, 1, Defaults().MaxChars)
		if c.skipped != "" {
			c.want = c.text
		}
		if got != c.want || !strings.Contains(edits[0].Skipped, c.skipped) || c.skipped == "" && edits[0].Skipped != "" {
			t.Errorf("%.60q: got %.60q, skipped as %q", []string{c.text, c.op, c.target, c.content}, got, edits[0].Skipped)
		}
	}
}

func TestEditBudgetFalls(t *testing.T) {
	var got []int
	for step := range Defaults().schedule(make([]Item, 3), 8) {
		got = append(got, step.MaxEdits)
	}
	if !slices.Equal(got, []int{4, 4, 3, 3, 3, 2, 2, 2}) {
		t.Error(got)
	}
}

func TestEditsStayWithinTheirLimits(t *testing.T) {
	text := rapid.StringOfN(rapid.SampledFrom([]rune("aé \n")), 0, 8, -1)
	edit := rapid.Custom(func(t *rapid.T) record.Edit {
		op := rapid.SampledFrom([]string{"append", "insert_after", "replace", "delete"})
		return record.Edit{Op: op.Draw(t, "op"), Target: text.Draw(t, "target"), Content: text.Draw(t, "content")}
	})
	rapid.Check(t, func(t *rapid.T) {
		const most, maxChars = 3, 16
		before, edits := text.Draw(t, "text"), rapid.SliceOfN(edit, 0, 6).Draw(t, "edits")
		after := applyEdits(before, edits, most, maxChars)
		made := slices.DeleteFunc(edits, func(e record.Edit) bool { return e.Skipped != "" })
		if len(made) > most || utf8.RuneCountInString(after) > maxChars || !utf8.ValidString(after) {
			t.Fatalf("%d edits give %q", len(made), after)
		}
		if again := applyEdits(before, made, most, maxChars); again != after {
			t.Fatalf("without the skipped edits: %q, not %q", again, after)
		}
	})
}

func FuzzProposal(f *testing.F) {
	f.Add("a\nb\n", `{"edits":[{"op":"insert_after","target":"a","content":"c"},{"op":"delete","target":"b\n"}]}`)
	f.Add("é", "```json\n{\"edits\":[{\"op\":\"Replace\",\"target\":\"é\",\"content\":\"\\ud800\",\"skipped\":\"x\"}]}\n```")
	f.Fuzz(func(t *testing.T, text, reply string) {
		edits, err := parseEdits(Reply{Text: reply})
		if (err == nil) != (len(edits) > 0) || slices.ContainsFunc(edits, func(e record.Edit) bool { return e.Skipped != "" }) {
			t.Fatal(edits, err)
		}
		if edited := applyEdits(text, edits, MostEdits, 8000); utf8.ValidString(text) && !utf8.ValidString(edited) {
			t.Fatalf("%q", edited)
		}
	})
}
