package jinja

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func render(source string, variables *Dict) (string, error) {
	template, err := Parse(source)
	if err != nil {
		return "", err
	}
	return template.Render(variables)
}

// readCases maps templates to their output or to "error". Package chat's real test puts them to transformers too.
func readCases(t testing.TB) map[string]string {
	data, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string]string{}
	for line := range strings.Lines(string(data)) {
		source, want, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"), " ⇒ ")
		cases[source] = want
	}
	return cases
}

func TestCases(t *testing.T) {
	for source, want := range readCases(t) {
		got, err := render(source, &Dict{})
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s\ngot  %q (%v)\nwant %q", source, got, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	const work, depth = "too much work", "too deeply"
	grow := func(start, step string, times string) string {
		return "{% set n = namespace(v=" + start + ") %}{% for i in range(" + times + ") %}{% set n.v = " + step + " %}{% endfor %}"
	}
	for source, want := range map[string]string{
		"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}":                                depth,
		"{{ " + strings.Repeat("(", 1000) + " }}":                                        depth,
		"{{ 1" + strings.Repeat("+1", 5000) + " }}":                                      depth,
		strings.Repeat("{% if 1 %}", 1000):                                               depth,
		grow("[]", "[n.v]", "5000") + "{{ n.v | tojson }}":                               depth,
		grow("'a'", "n.v + n.v", "99"):                                                   work,
		grow("[]", "[n.v, n.v]", "99") + "{{ n.v == n.v }}":                              work,
		"{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}": work,
		"{{ 'ab' * 9000000000000000000 }}":                                               work,
		"{{ ('a' * 99999).replace('a', 'b' * 99999) }}":                                  work,
		"{{ [1] | tojson(indent=99999999999) }}":                                         work,
		"{{ range(9999999999) }}":                                                        "a range has over",
		strings.Repeat("a", maxSourceBytes+1):                                            "bytes",
	} {
		if _, err := render(source, &Dict{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", source, err, want)
		}
	}
}

func TestToJSONReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.String(), rapid.SliceOf(rapid.Float64Range(-1e30, 1e30))).Draw(t, "value")
		data, _ := json.Marshal(want)
		v, err := FromJSON(data)
		if err != nil {
			t.Fatal(err)
		}
		variables := &Dict{}
		variables.Set("v", v)
		variables.Set("ascii", rapid.Bool().Draw(t, "ascii"))
		text, err := render("{{ v | tojson(ensure_ascii=ascii) }}", variables)
		var got map[string][]float64
		if err != nil || json.Unmarshal([]byte(text), &got) != nil || !maps.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %s, %v", text, err)
		}
	})
}

func FuzzRender(f *testing.F) {
	for source := range readCases(f) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		first, err := render(source, &Dict{})
		if second, again := render(source, &Dict{}); first != second || (err == nil) != (again == nil) {
			t.Errorf("got %q (%v), then %q (%v)", first, err, second, again)
		}
	})
}
