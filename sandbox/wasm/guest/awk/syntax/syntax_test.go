package syntax

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

func parse(source string) (*Program, error) {
	return Parse(source, func(name string) bool { return name == "length" })
}

func TestPrecedence(t *testing.T) {
	for bare, grouped := range map[string]string{
		`-a ^ b ^ c`:            `-(a ^ (b ^ c))`,
		`a b + c d`:             `a (b + c) d`,
		`a -1`:                  `(a) - (1)`,
		`a / b / c`:             `(a / b) / c`,
		`$NF - 1`:               `($NF) - 1`,
		`!a ~ b`:                `(!a) ~ b`,
		`a && b = c || d`:       `a && (b = (c || d))`,
		`a b in c && d`:         `((a b) in c) && d`,
		`a ? b : c ? d : e`:     `a ? b : (c ? d : e)`,
		`"a" b | getline c > 0`: `(("a" b) | getline c) > 0`,
		`getline a < b > 0`:     `(getline a < b) > 0`,
		`length > 1`:            `length() > 1`,
	} {
		got, err := parse(bare)
		want, wantErr := parse(grouped)
		if err := errors.Join(err, wantErr); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is not read as %s (error: %v)", bare, grouped, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("function f(a, b) { return a[1][2] ? -b++ : \"\\x41\\101\" }\n/[]/[:alpha:]]/, NR == 0x1f")
	f.Add(`{ for (k in a) do print(k, $1) > "f"; while ("c" | getline > 0); switch (x) { case 1: break } }`)
	f.Add(strings.Repeat("(", 2*maxNesting))
	f.Fuzz(func(t *testing.T, source string) {
		_, err := parse(source)
		if err == nil {
			return
		}
		mistake, ok := errors.AsType[*Error](err)
		if !ok || mistake.Line > strings.Count(source, "\n")+1 || mistake.Column > len(mistake.Text) {
			t.Errorf("%#v is not a place in the source", err)
		}
	})
}
