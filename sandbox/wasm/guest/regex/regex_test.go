package regex

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

func TestAll(t *testing.T) {
	for _, c := range []struct {
		pattern    string
		flags      Flags
		text, want string
	}{
		{`a\|ab`, 0, "abab", "ab,ab"},
		{`a+|a+b`, Extended, "aab", "aab"},
		{`a+?`, Extended, "aa", "aa"},
		{`^a`, 0, "aaa", "a"},
		{`^a`, Multiline, "aa\na", "a,a"},
		{`*a^$b`, 0, "*a^$b", "*a^$b"},
		{`\b.`, 0, "ab cd", "a, ,c"},
		{`\b.`, 0, "éa b", "é, ,b"},
		{`\<.`, 0, "ab cé d", "a,c,d"},
		{`\<\(a\|ab\)`, 0, "ab cab", "ab"},
		{`\<([a-z]+ ?)+\>!`, Extended, "!" + strings.Repeat("a", 99), ""},
		{`.\>`, 0, "ab cé", "b,é"},
		{`\(.\)\1`, IgnoreCase, "aAbéé", "aA,éé"},
		{`[]a\-]\{2,\}`, 0, `]\-b`, `]\-`},
		{`a{,2}b{`, Extended, "aaab{", "aab{"},
		{`x*`, 0, "axb", ",x,"},
		{`[[:upper:]][[:alpha:]]*`, 0, "Björn x", "Björn"},
		{`a.b`, Fixed | IgnoreCase, "axb A.B", "A.B"},
		{`fo*`, WholeWord, "food foo", "foo"},
		{`foo`, WholeWord, "fooé foo", "foo"},
		{"\xff.", 0, "a\xffb", "\xffb"},
		{`[\x80-\xff]+`, Perl | Bytes, "a€", "€"},
		{`a|ab|\d+?`, Perl, "éab 12", "a,1,2"},
		{`\ba`, Perl, "éa ba", "a"},
		{`(?<n>a)b`, Perl, "cab", "ab"},
		{`a.*?b`, Perl, "a1b2b", "a1b"},
		{`(\w)=\K\d+(?=;)`, Perl, "é a=1 b=22;", "22"},
		{`(?<=\h)\Q.*\E`, Perl, "a .*", ".*"},
	} {
		re, err := Compile(c.pattern, c.flags)
		if err != nil {
			t.Errorf("%q: %v", c.pattern, err)
			continue
		}
		var got []string
		for match := range re.All([]byte(c.text)) {
			got = append(got, c.text[match[0]:match[1]])
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.pattern, c.text, got, c.want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, pattern := range []string{`\(`, `\)`, `[a`, `[z-a]`, `[[:x:]]`, `[:digit:]`, `a\{2`, `a\{2,1\}`, `\1`, `\`, `a\{32768\}`, strings.Repeat(`\(`, 201) + strings.Repeat(`\)`, 201)} {
		if _, err := Compile(pattern, 0); err == nil {
			t.Errorf("%q compiled", pattern)
		}
	}
}

// Each engine must find the start that plain backtracking finds, and a match that is no shorter.
func TestEnginesAgree(t *testing.T) {
	tokens := rapid.SampledFrom([]string{"a", "ab", "B", "é", " ", ".", "a*", "b+", "|", "^", "$", `\b`, `\B`, "(a|bb)", "[^a]"})
	guesttest.Property(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(tokens, 1, 5).Draw(t, "pattern"), "")
		flags := Extended | rapid.SampledFrom([]Flags{0, IgnoreCase, WholeWord, WholeText, Multiline}).Draw(t, "flags")
		texts := rapid.StringOfN(rapid.RuneFrom([]rune("aabB é\n")), 0, 8, -1)
		before := texts.Draw(t, "before")
		text := []byte(before + texts.Draw(t, "after"))
		re, err := Compile(pattern, flags)
		if err != nil {
			t.Fatal(err)
		}
		exact, _ := translate([]string{pattern}, flags, true)
		reference, _ := newBacktracker(string(exact.out), flags)
		got, want := re.FindAt(text, len(before)), reference.finder(text)(len(before))
		if len(got) != len(want) || got != nil && (got[0] != want[0] || got[1] < want[1]) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if re.Match(text) != reference.match(text) {
			t.Fatal("Match disagrees with backtracking")
		}
		loose, _ := translate([]string{pattern}, flags, false)
		tree, _ := syntax.Parse(string(loose.out), syntax.Perl)
		stepping, _ := newStepper(tree, flags)
		if stepped := stepping.finder(text)(len(before)); !slices.Equal(stepped, got) {
			t.Fatalf("stepping gives %v, not %v", stepped, got)
		}
	})
}

func TestCostlyPatterns(t *testing.T) {
	var counting []byte
	for n := range int64(5000) {
		counting = strconv.AppendInt(counting, n, 2)
	}
	for pattern, text := range map[string]string{
		"1[01]{12}x":   string(counting) + "1000000000000x",            // more states than a table holds
		"a*[0-9]{13}x": strings.Repeat("a", 1<<18) + " 1000000000000x", // each start reads far and fails
	} {
		re, err := Compile(pattern, Extended)
		if err != nil {
			t.Fatal(err)
		}
		got, want := re.FindAt([]byte(text), 0), []int{len(text) - 14, len(text)}
		if !re.Match([]byte(text)) || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", pattern, got, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`\(a*\)[[:alpha:]-]\{1,2\}\1\b`, "aa a", uint8(0))
	f.Add(`(?<=a)\K[^]\h]+\Q.`, "aab.", uint8(Perl))
	f.Fuzz(func(t *testing.T, pattern, text string, flags uint8) {
		if len(pattern) > 40 || len(text) > 20 {
			t.Skip("a longer input finds no more")
		}
		re, err := Compile(pattern, Flags(flags))
		if err != nil {
			return
		}
		if _, backtracks := re.engine.(*backtracker); backtracks && (len(text) > 4 || strings.Contains(pattern, "{")) {
			t.Skip("backtracking may take too long")
		}
		matches := slices.Collect(re.All([]byte(text)))
		if re.Match([]byte(text)) != (len(matches) > 0) {
			t.Errorf("Match disagrees with %v", matches)
		}
	})
}
