package family

import (
	"io/fs"
	"strings"
	"testing"

	"skillslate/sandbox"
)

func TestChecksJudgeMeaning(t *testing.T) {
	packed := func(files sandbox.Tree) string { return Gzipped(Tarred(files)) }
	for _, test := range []struct {
		check      Check
		pass, fail []string
	}{
		{Text("a\nb\n"), []string{"a\nb", "a \r\nb\r\n\r\n"}, []string{"b\na\n", "a\n\nb\n", " a\nb\n", "a\nb\nc\n", ""}},
		{Unordered("a\nb\n"), []string{"b\na"}, []string{"a\nb\nb\n"}},
		{CSV{{"a", "b c"}, {"1", "2.50"}}, []string{"\"a\",\"b c\"\r\n1,2.50"}, []string{"a,b c\n1,2.5\n", "a,\"b"}},
		{JSON{map[string]any{"a": 0.3, "b": []int{0}}}, []string{`{"b": [-0.0], "a": 0.30000000000000004}`}, []string{`{"a": "0.3", "b": [0]}`, `{"a": 0.3}`, "{"}},
		{Gzip{Tar{"d/a": Text("x")}}, []string{packed(sandbox.Tree{"./d/a": {Data: "x\n"}})},
			[]string{packed(nil), packed(sandbox.Tree{"d/a": {Data: "y"}}), packed(sandbox.Tree{"d/a": {Data: "x"}, "b": {}}), Gzipped("x"), "x"}},
		{Same{Data: "x"}, []string{"x"}, []string{"x\n"}},
		{WithMode{0o600, Text("x")}, nil, []string{"x"}},
		{Link("x"), nil, []string{"x"}},
	} {
		for _, data := range test.pass {
			if reason := test.check.mismatch(sandbox.File{Data: data, Mode: 0o644}); reason != "" {
				t.Errorf("%v refuses %q: %s", test.check, data, reason)
			}
		}
		for _, data := range test.fail {
			if test.check.mismatch(sandbox.File{Data: data, Mode: 0o644}) == "" {
				t.Errorf("%v accepts %q", test.check, data)
			}
		}
	}
}

func TestChecksUnpackOnlySoMuch(t *testing.T) {
	huge := strings.Repeat("x", maxParsed+1)
	if (Gzip{Text(huge)}).mismatch(sandbox.File{Data: Gzipped(huge)}) == "" {
		t.Error("all of it was unpacked")
	}
}

func TestWorldMustSurvive(t *testing.T) {
	g := grader{
		files: sandbox.Tree{"keep": {Data: "k"}, "old": {}, "free": {}},
		Want:  Want{Files: map[string]Check{"out/new": Text("n"), "old": Absent, "free": Anything}, Exact: []string{"out"}},
	}
	for want, change := range map[string]func(sandbox.Tree){
		"":                 func(f sandbox.Tree) { f["scratch"], f["out/empty"] = sandbox.File{}, sandbox.File{Mode: fs.ModeDir} },
		"keep: missing":    func(f sandbox.Tree) { delete(f, "keep") },
		"keep: its mode":   func(f sandbox.Tree) { f["keep"] = sandbox.File{Data: "k", Mode: 0} },
		"old: should not":  func(f sandbox.Tree) { f["old"] = sandbox.File{} },
		"out/more: should": func(f sandbox.Tree) { f["out/more"] = sandbox.File{} },
	} {
		final := sandbox.Tree{"keep": {Data: "k", Mode: 0o644}, "out/new": {Data: "n"}}
		change(final)
		if got := g.filesMismatch(final); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
